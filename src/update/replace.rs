//! Replaces a standalone binary with a newer release.
//!
//! The new binary is downloaded, written beside the old one, synced to disk and tried out. The old
//! one is touched only in the last step, so any failure leaves it working.

use std::env::consts::EXE_SUFFIX;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use semver::Version;

use super::archive;
use super::feed::{Feed, Progress, Release};
use crate::base::error::{Error, IoContext, Result};
use crate::base::fs::{self, Access};

const LOCK_FILE: &str = ".workban-update.lock";
/// How long a binary may take to print its version before it is killed.
const VERSION_TIMEOUT: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Replaces `binary`, which is the running program, with `release`.
pub fn replace(
    binary: &Path,
    feed: &Feed,
    release: &Release,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let _lock = lock_for_update(binary)?;

    // Another update may have finished between the start of this process and taking the lock.
    if let Ok(installed) = reported_version(binary)
        && installed >= release.version
    {
        let message = format!("another update has just installed workban {installed}");
        return Err(Error::refused(message));
    }

    let archive = feed.download(release, on_progress)?;

    // The temporary directory may forbid running programs, so the new binary waits beside the old.
    let staged = binary.with_file_name(format!(".workban-new{EXE_SUFFIX}"));
    let result = install(&archive, &release.version, &staged, binary);
    let _ = std::fs::remove_file(&staged);
    result
}

/// Takes the lock that keeps two updates apart. It does not wait, as one update is enough.
fn lock_for_update(binary: &Path) -> Result<File> {
    let path = binary.with_file_name(LOCK_FILE);
    fs::lock(&path, Duration::ZERO).map_err(|error| Error {
        message: format!("cannot update {}: {error}", binary.display()),
        ..error
    })
}

/// Unpacks the new binary to `staged`, checks its version, and puts it in the place of `binary`.
fn install(archive: &[u8], signed: &Version, staged: &Path, binary: &Path) -> Result<()> {
    let content = archive::extract_binary(archive)?;
    write_synced(staged, &content, binary).cannot("write", staged)?;

    let reported = reported_version(staged)
        .map_err(|cause| Error::new("the new binary does not start here").because(cause))?;
    if reported != *signed {
        let message = format!("the new binary reports version {reported}, but {signed} was signed");
        return Err(Error::new(message));
    }

    // Only renames follow, since a copy would be a new file that is not on the disk yet.
    let replaced = if cfg!(windows) {
        replace_in_two_steps(staged, binary)
    } else {
        std::fs::rename(staged, binary)
    };
    replaced.cannot("replace", binary)?;
    fs::sync_parent(binary);
    Ok(())
}

/// Writes `staged` with the permissions of `binary`, and syncs both content and permissions.
fn write_synced(staged: &Path, content: &[u8], binary: &Path) -> io::Result<()> {
    // An update that was killed has left its file behind.
    let _ = std::fs::remove_file(staged);

    let mut file = fs::no_follow(Access::Private)
        .create_new(true)
        .open(staged)?;
    file.write_all(content)?;
    file.set_permissions(binary.metadata()?.permissions())?;
    file.sync_all()
}

/// Windows lets a running program be renamed, but neither replaced nor deleted.
fn replace_in_two_steps(staged: &Path, binary: &Path) -> io::Result<()> {
    // The binary that an earlier update set aside may still be running, as a server.
    let name = format!(".workban-old-{}{EXE_SUFFIX}", std::process::id());
    let set_aside = binary.with_file_name(name);

    std::fs::rename(binary, &set_aside)?;
    if let Err(cause) = std::fs::rename(staged, binary) {
        std::fs::rename(&set_aside, binary)?;
        return Err(cause);
    }

    // On Windows, this deletes the file once this process has ended.
    let _ = self_replace::self_delete_at(&set_aside);
    Ok(())
}

/// Runs `binary --version`, and parses what it prints.
fn reported_version(binary: &Path) -> io::Result<Version> {
    let child = Command::new(binary)
        .arg("--version")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let output = wait_or_kill(child, VERSION_TIMEOUT)?;

    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success()
        && let Some(version) = stdout.trim().strip_prefix("workban ")
        && let Ok(version) = version.parse()
    {
        return Ok(version);
    }

    let message = format!("`--version` gave no version ({})", output.status);
    Err(io::Error::other(message))
}

fn wait_or_kill(mut child: Child, timeout: Duration) -> io::Result<Output> {
    let deadline = Instant::now() + timeout;
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.wait_with_output()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::replace_in_two_steps;

    #[test]
    fn a_replacement_in_two_steps_leaves_one_working_binary() {
        let folder = tempfile::tempdir().unwrap();
        let binary = folder.path().join("workban");
        let staged = folder.path().join("staged");
        fs::write(&binary, "old").unwrap();

        replace_in_two_steps(&staged, &binary).unwrap_err();
        assert_eq!(fs::read_to_string(&binary).unwrap(), "old");

        fs::write(&staged, "new").unwrap();
        replace_in_two_steps(&staged, &binary).unwrap();
        assert_eq!(fs::read_to_string(&binary).unwrap(), "new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
