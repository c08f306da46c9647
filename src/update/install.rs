//! Works out how this binary was installed, which decides how it is updated.
//!
//! Only a binary that an install script put in place may replace itself. A package manager keeps
//! its own records of what it installed, so for those workban only names the command to run.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use semver::Version;

use super::feed::Feed;
use crate::base::error::{IoContext, Result};
use crate::base::fs;

/// The file that the install scripts leave beside the binary.
const RECEIPT: &str = ".workban-receipt";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Install {
    /// An install script put the binary at this path.
    Standalone(PathBuf),
    Npm,
    Cargo,
    Homebrew,
    Unknown,
}

impl Install {
    pub fn of_this_binary() -> Result<Self> {
        // Package managers put a link on PATH. Only the real path shows where the binary lies.
        let binary = std::env::current_exe()
            .and_then(|path| fs::real_path(&path))
            .cannot("find", Path::new("this binary"))?;
        Ok(Self::detect(&binary))
    }

    /// The package managers are checked first, since an earlier install may have left a receipt.
    fn detect(binary: &Path) -> Self {
        if is_below(binary, "node_modules") {
            Self::Npm
        } else if is_below(binary, "Cellar") {
            Self::Homebrew
        } else if is_recorded_by_cargo(binary) {
            Self::Cargo
        } else if binary.with_file_name(RECEIPT).is_file() {
            Self::Standalone(binary.to_owned())
        } else {
            Self::Unknown
        }
    }

    /// Says how to update this install, as a clause such as "run `workban update`".
    ///
    /// `newer` is the feed and the version to get from it, if there is a feed.
    pub fn advice(&self, newer: Option<(&Feed, &Version)>) -> String {
        let advice = match self {
            Self::Standalone(_) if newer.is_some() => "run `workban update`",
            Self::Standalone(_) => "run the install script again",
            Self::Npm => return npm_advice(newer),
            Self::Cargo => {
                "run the same `cargo install --locked` again, in a checkout after `git pull`"
            }
            Self::Homebrew => "run `brew upgrade workban`",
            Self::Unknown => {
                "replace this binary the way it was installed, or use a release's install script"
            }
        };
        advice.to_owned()
    }
}

fn is_below(path: &Path, directory_name: &str) -> bool {
    path.iter().any(|component| component == directory_name)
}

/// `cargo install` puts a binary into `ROOT/bin`, and lists its package in `ROOT/.crates.toml`.
fn is_recorded_by_cargo(binary: &Path) -> bool {
    let Some(root) = binary.parent().and_then(Path::parent) else {
        return false;
    };
    let Ok(Some(installed)) = fs::read_text(&root.join(".crates.toml")) else {
        return false;
    };
    installed.contains("\"workban ")
}

/// workban is in no registry, so npm is given the tarballs of the launcher and of the binary.
fn npm_advice(newer: Option<(&Feed, &Version)>) -> String {
    // Without this option, npm 12 refuses a tarball's URL. npm 10 ignores it.
    const INSTALL: &str = "npm install --global --allow-remote=root";

    let Some((feed, version)) = newer else {
        return format!("run `{INSTALL}` on the newer release's two tarballs");
    };

    let launcher = format!("{}workban-{version}.tgz", feed.url);
    let binary = format!("{}workban-{}-{version}.tgz", feed.url, node_platform());
    format!("run `{INSTALL} {launcher} {binary}`")
}

/// This platform under Node's names, such as `linux-x64`.
fn node_platform() -> String {
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}-{arch}")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::tempdir;

    use super::*;

    /// Creates `root/bin`, and returns the path that a binary would have in it.
    fn binary_in(root: &Path) -> PathBuf {
        fs::create_dir_all(root.join("bin")).unwrap();
        root.join("bin/workban")
    }

    fn binary_with_receipt_in(root: &Path) -> PathBuf {
        let binary = binary_in(root);
        fs::write(binary.with_file_name(RECEIPT), "").unwrap();
        binary
    }

    #[test]
    fn a_binary_with_a_receipt_is_standalone() {
        let root = tempdir().unwrap();
        let binary = binary_with_receipt_in(root.path());

        assert_eq!(Install::detect(&binary), Install::Standalone(binary));
    }

    #[test]
    fn a_package_managers_binary_is_never_standalone() {
        let home = tempdir().unwrap();
        let home = home.path();

        let npm = binary_with_receipt_in(&home.join("lib/node_modules/workban-linux-x64"));
        assert_eq!(Install::detect(&npm), Install::Npm);

        let homebrew = binary_with_receipt_in(&home.join("Cellar/workban/1.0.0"));
        assert_eq!(Install::detect(&homebrew), Install::Homebrew);

        let cargo = binary_with_receipt_in(&home.join(".cargo"));
        let record = "[v1]\n\"workban 0.1.0 (path+file:///w)\" = [\"workban\"]";
        fs::write(home.join(".cargo/.crates.toml"), record).unwrap();
        assert_eq!(Install::detect(&cargo), Install::Cargo);
    }

    #[test]
    fn a_binary_that_cargo_does_not_list_is_not_cargos() {
        let root = tempdir().unwrap();
        let binary = binary_in(root.path());
        let record = "[v1]\n\"ripgrep 14.0.0\" = [\"rg\"]";
        fs::write(root.path().join(".crates.toml"), record).unwrap();

        assert_eq!(Install::detect(&binary), Install::Unknown);
    }
}
