//! Absolute paths in the spellings of every platform, and how one lies to a directory.
//!
//! Nothing here touches the disk, so the rules of each platform can be tested on all of them.

use super::partial_text::{Text, Unknown};

/// A platform's rules for paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Posix,
    /// As POSIX, but letter case does not count.
    Mac,
    Windows,
}

/// An absolute path, whose names may hold globs and unknown pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Absolute {
    /// Empty, a drive such as `C:`, or `/` for a network path.
    root: String,
    pub names: Vec<Text>,
}

impl Absolute {
    /// The path with forward slashes.
    pub fn to_text(&self) -> Text {
        Text::from(format!("{}/", self.root)) + Text::join(&self.names, "/")
    }

    /// Whether it starts with a drive or a network share.
    pub fn has_windows_root(&self) -> bool {
        !self.root.is_empty()
    }

    /// The path up to its first name that is a glob or not fully known.
    pub fn known_prefix(&self) -> String {
        let names = self.names.iter().take_while(|name| !name.is_glob());
        let known: Vec<&str> = names.map_while(Text::known).collect();
        format!("{}/{}", self.root, known.join("/"))
    }

    /// Where `..` leads, or `None` if the last name may stand for any number of names.
    pub fn into_parent(mut self) -> Option<Self> {
        match self.names.pop() {
            Some(last) if last.contains(Unknown::Any) => None,
            _ => Some(self),
        }
    }
}

/// How a path lies to a directory.
#[derive(Debug, PartialEq, Eq)]
pub enum Relation<'a> {
    /// It is the directory, or lies below it by these names.
    Within(&'a [Text]),
    /// The directory lies below it.
    Above,
    /// An unknown piece or a `**` may lead into the directory.
    Perhaps,
    Apart,
}

impl Flavor {
    pub const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Posix
    };

    /// `path`, if it is known to be absolute. Its names may still be `..`.
    pub fn absolute(self, path: &Text) -> Option<Absolute> {
        let (root, rest) = match self {
            Self::Posix | Self::Mac => (String::new(), path.strip_prefix('/')?),
            Self::Windows => split_windows_root(path)?,
        };
        Some(Absolute {
            root,
            names: self.names(&rest),
        })
    }

    /// `path` as seen from `cwd`, or `None` if its start cannot be known.
    pub fn join(self, cwd: &Text, path: &Text) -> Option<Absolute> {
        if let Some(mut absolute) = self.absolute(path) {
            // `\x` is on the current drive. Git Bash's `/tmp` is on none that could be known.
            if self == Self::Windows && absolute.root.is_empty() && path.starts_with('\\') {
                absolute.root = self.absolute(cwd)?.root;
            }
            return Some(absolute);
        }
        if path.starts_with(Unknown::Any) {
            return None;
        }

        let mut joined = self.absolute(cwd)?;
        let mut relative = path.clone();
        if self == Self::Windows
            && let Some((drive, rest)) = path.split_drive()
        {
            // `D:x` starts from the working directory of that drive, which is known only for ours.
            if drive_root(drive) != joined.root {
                return None;
            }
            relative = rest;
        }
        joined.names.extend(self.names(&relative));
        Some(joined)
    }

    /// How `path` lies to `directory`, which is an absolute path on the machine.
    pub fn relate<'a>(self, path: &'a Absolute, directory: &str) -> Relation<'a> {
        let Some(directory) = self.absolute(&directory.into()) else {
            return Relation::Apart;
        };
        if path.root != directory.root {
            return Relation::Apart;
        }

        for (depth, wanted) in directory.names.iter().enumerate() {
            let Some(name) = path.names.get(depth) else {
                return Relation::Above;
            };
            if self.same_name(name, wanted) {
                continue;
            }

            // From an unknown piece or a `**` on, the path may go anywhere below.
            let open_end = name
                .split_once(Unknown::Any)
                .or_else(|| name.split_once("**"));
            if let Some((start, _)) = open_end {
                let pattern = start.trim_end_matches('*') + "*";
                if self.glob_matches(&pattern, wanted) {
                    return Relation::Perhaps;
                }
                return Relation::Apart;
            }

            if !name.is_glob() || !self.glob_matches(name, wanted) {
                return Relation::Apart;
            }
        }
        Relation::Within(&path.names[directory.names.len()..])
    }

    /// Whether a write to `path` goes to no file.
    pub fn is_device(self, path: &Text) -> bool {
        path == "/dev/null" || (self == Self::Windows && path.to_lowercase().is_one_of("nul con"))
    }

    pub fn same_name(self, one: &Text, other: impl Into<Text>) -> bool {
        let other = other.into();
        *one == other || (self != Self::Posix && one.to_lowercase() == other.to_lowercase())
    }

    /// `name` in lower case, unless case counts.
    pub fn fold_case(self, name: Text) -> Text {
        match self {
            Self::Posix => name,
            Self::Mac | Self::Windows => name.to_lowercase(),
        }
    }

    pub fn glob_options(self) -> glob::MatchOptions {
        glob::MatchOptions {
            case_sensitive: self == Self::Posix,
            require_literal_separator: true,
            require_literal_leading_dot: false,
        }
    }

    /// A pattern with a fresh name in it matches nothing that exists.
    fn glob_matches(self, pattern: &Text, existing: &Text) -> bool {
        match pattern.known().map(glob::Pattern::new) {
            Some(Ok(pattern)) => existing.matches_glob(&pattern, self.glob_options()),
            Some(Err(_)) | None => false,
        }
    }

    fn names(self, relative: &Text) -> Vec<Text> {
        relative
            .split(|c| c == '/' || (c == '\\' && self == Self::Windows))
            .filter(|name| !name.is_empty() && name != ".")
            .collect()
    }
}

/// The root of an absolute Windows path, as `Absolute` spells it, and the rest.
fn split_windows_root(path: &Text) -> Option<(String, Text)> {
    let path = path.replace('\\', "/");
    let path = path
        .strip_prefix("//?/")
        .or_else(|| {
            path.strip_prefix("//./")
                .filter(|rest| rest.split_drive().is_some())
        })
        .unwrap_or(path);
    for network_prefix in ["UNC/", "//"] {
        if let Some(share) = path.strip_prefix(network_prefix) {
            return Some(("/".into(), share));
        }
    }

    if let Some((drive, rest)) = path.split_drive()
        && drive.is_ascii_alphabetic()
        && (rest.is_empty() || rest.starts_with('/'))
    {
        return Some((drive_root(drive), rest));
    }

    // Git Bash spells `C:/x` as `/c/x`, and Cygwin as `/cygdrive/c/x`.
    let path = path.strip_prefix("/cygdrive").unwrap_or(path);
    let names = path.strip_prefix('/')?;
    if let Some(drive) = names.before('/').parse::<char>()
        && drive.is_ascii_alphabetic()
    {
        return Some((drive_root(drive), names.strip_prefix(drive)?));
    }
    Some((String::new(), names))
}

fn drive_root(drive: char) -> String {
    format!("{}:", drive.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relation(flavor: Flavor, cwd: &str, path: impl Into<Text>) -> String {
        let Some(path) = flavor.join(&cwd.into(), &path.into()) else {
            return "unknown".into();
        };
        match flavor.relate(&path, cwd) {
            Relation::Within(names) => Text::join(names, "/").for_people(),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn windows_spellings_of_one_place_agree() {
        for (path, expected) in [
            (r"src\a.rs", "src/a.rs"),
            (r".\src/a.rs", "src/a.rs"),
            (r"c:\users\DEV\Shop\src\a.rs", "src/a.rs"),
            ("C:/Users/dev/shop/a", "a"),
            ("/c/Users/dev/shop/a", "a"),
            ("/cygdrive/c/Users/dev/shop/a", "a"),
            (r"\\?\C:\Users\dev\shop\a", "a"),
            (r"\\.\C:\Users\dev\shop\a", "a"),
            (r"\Users\dev\shop\a", "a"),
            ("c:a", "a"),
            ("D:a", "unknown"),
            (r"D:\Users\dev\shop\a", "Apart"),
            (r"C:\Users\dev\shop-old\a", "Apart"),
            (r"\\server\Users\dev\shop", "Apart"),
            ("/tmp/a", "Apart"),
            ("/c", "Above"),
        ] {
            assert_eq!(
                relation(Flavor::Windows, r"C:\Users\dev\shop", path),
                expected,
                "{path}"
            );
        }
        assert!(Flavor::Windows.is_device(&"NUL".into()));
        assert!(!Flavor::Posix.is_device(&"NUL".into()));
    }

    #[test]
    fn globs_and_unknown_pieces_are_matched_against_the_directory() {
        for (flavor, path, expected) in [
            (Flavor::Posix, Text::from("/home/sh*/a"), "a"),
            (Flavor::Posix, "/home/*.log".into(), "Apart"),
            (
                Flavor::Posix,
                Text::from("/home/s") + Unknown::Any,
                "Perhaps",
            ),
            (
                Flavor::Posix,
                Text::from("/home/log-") + Unknown::Any,
                "Apart",
            ),
            (Flavor::Posix, Text::from("/home/") + Unknown::Name, "Apart"),
            (Flavor::Posix, Text::unknown() + "/a", "unknown"),
            (Flavor::Posix, r"a\b".into(), r"a\b"),
            (Flavor::Posix, "/home/Shop/a".into(), "Apart"),
            (Flavor::Mac, "/home/Shop/a".into(), "a"),
        ] {
            assert_eq!(relation(flavor, "/home/shop", &path), expected, "{path:?}");
        }
    }
}
