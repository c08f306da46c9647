//! `update` against a feed on loopback. The "new binary" is a shell script that prints a version.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use flate2::Compression;
use flate2::write::GzEncoder;
use minisign::KeyPair;
use serde_json::json;
use tar::EntryType;
use workban::VERSION;

use crate::web::{StandIn, response};
use crate::world::{BINARY, CONFIG, Call, World, assert_has, eventually};

const NEW_VERSION: &str = "99.0.0";
const NEW_BINARY: &str = "#!/bin/sh\necho workban 99.0.0\n";
const USER_CONFIG: &str = "../.config/workban/config.toml";

const MANIFEST: &str = "latest.json";
const SIGNATURE: &str = "latest.json.minisig";
const ARCHIVE: &str = "new.tar.gz";

/// One entry of an archive.
struct Entry<'a> {
    path: &'a str,
    kind: EntryType,
    content: &'a str,
}

fn file<'a>(path: &'a str, content: &'a str) -> Entry<'a> {
    Entry {
        path,
        kind: EntryType::Regular,
        content,
    }
}

fn archive_of(entries: &[Entry]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for entry in entries {
        // The name is written directly, because `set_path` refuses one that contains `..`.
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..entry.path.len()].copy_from_slice(entry.path.as_bytes());
        header.set_entry_type(entry.kind);
        header.set_size(entry.content.len() as u64);
        header.set_cksum();
        builder.append(&header, entry.content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// A well-formed archive, which holds `binary` alone.
fn release_archive(binary: &str) -> Vec<u8> {
    archive_of(&[file("workban", binary)])
}

/// The raw HTTP response for each of the feed's files.
type Responses = Arc<Mutex<BTreeMap<&'static str, Vec<u8>>>>;

/// An installed copy of workban, and the feed that it is configured to use.
struct Installation {
    world: World,
    binary: PathBuf,
    signing_keys: KeyPair,
    responses: Responses,
    feed: StandIn,
}

impl Installation {
    /// Installs workban with a receipt into `directory` of the home, and publishes a newer release.
    fn new(directory: &str) -> Self {
        let world = World::set_up();
        let signing_keys = KeyPair::generate_unencrypted_keypair().unwrap();
        let responses = Responses::default();
        let feed = start_feed(Arc::clone(&responses));

        let url = format!("{}/feed", feed.url);
        let key = signing_keys.pk.to_base64();
        let config = format!("[update]\nurl = '{url}'\npublic_keys = ['{key}']\n");
        world.write(USER_CONFIG, config);

        world.write(&format!("../{directory}/.workban-receipt"), "");
        let binary = world.home.join(directory).join("workban");

        // `cp` makes the copy. If this process had it open for writing while another test forks,
        // running it would fail as "text file busy".
        let copied = world.program("cp").arg(BINARY).arg(&binary).status();
        assert!(copied.unwrap().success());

        let installation = Self {
            world,
            binary,
            signing_keys,
            responses,
            feed,
        };
        installation.publish(NEW_VERSION, &release_archive(NEW_BINARY));
        installation
    }

    /// Puts `archive` into the feed, with a signed manifest that names it as `version`.
    fn publish(&self, version: &str, archive: &[u8]) {
        let target = json!({"url": ARCHIVE, "sha256": workban::base::crypto::sha256(archive)});
        let manifest = json!({"version": version, "targets": {env!("WORKBAN_TARGET"): target}});
        let manifest = manifest.to_string();

        let secret_key = &self.signing_keys.sk;
        let signature = minisign::sign(None, secret_key, Cursor::new(&manifest), None, None);
        let signature = signature.unwrap().into_string();

        self.set_response(MANIFEST, response("200 OK", manifest));
        self.set_response(SIGNATURE, response("200 OK", signature));
        self.set_response(ARCHIVE, response("200 OK", archive));
    }

    fn set_response(&self, name: &'static str, response: Vec<u8>) {
        self.responses.lock().unwrap().insert(name, response);
    }

    /// How often one of the feed's files was requested.
    fn downloads_of(&self, name: &str) -> usize {
        self.feed.count(&format!("/{name} "))
    }

    fn run(&self, arguments: &str) -> Call {
        Call::new(self.world.program(&self.binary)).args(arguments)
    }

    fn session_start(&self) -> Call {
        self.run("hook session").stdin(r#"{"session_id": "s1"}"#)
    }

    fn installed_version(&self) -> String {
        self.run("--version").ok().trim().replace("workban ", "")
    }

    /// Checks that an update fails with `cause`, keeps the old binary, and cleans up.
    #[track_caller]
    fn assert_update_fails(&self, cause: &str) {
        assert_has(&self.run("update").exits(2), &[cause]);
        assert_eq!(self.installed_version(), VERSION);
        assert!(!self.binary.with_file_name(".workban-new").exists());
    }
}

fn start_feed(responses: Responses) -> StandIn {
    StandIn::start(move |request| {
        let path = request.split(' ').nth(1).unwrap();
        let name = path.strip_prefix("/feed/").unwrap();
        responses.lock().unwrap()[name].clone()
    })
}

#[test]
fn a_standalone_binary_replaces_itself() {
    let installation = Installation::new("bin");

    let check = installation.run("update --check").exits(1);
    assert_has(&check, &["99.0.0 is out", "workban update"]);
    assert_eq!(installation.installed_version(), VERSION);
    assert_eq!(installation.downloads_of(ARCHIVE), 0);

    let update = installation.run("update").ok();
    assert_eq!(
        update,
        format!("Updated workban from {VERSION} to 99.0.0\n")
    );
    assert_eq!(installation.installed_version(), NEW_VERSION);
}

#[test]
fn a_bad_archive_leaves_the_old_binary_working() {
    let installation = Installation::new("bin");
    let link = Entry {
        path: "workban",
        kind: EntryType::Symlink,
        content: "",
    };

    let with_extra_file = archive_of(&[file("workban", NEW_BINARY), file("../evil", "x")]);
    let with_two_binaries = archive_of(&[file("workban", NEW_BINARY), file("workban", NEW_BINARY)]);
    let with_other_version = release_archive("#!/bin/sh\necho workban 98.0.0\n");

    for (archive, cause) in [
        (with_extra_file, "but it has ../evil"),
        (with_two_binaries, "must hold only"),
        (archive_of(&[link]), "must hold only"),
        (b"no gzip".to_vec(), "the archive is damaged"),
        (release_archive("\u{7f}ELF"), "does not start"),
        (release_archive("#!/bin/sh\nexit 3\n"), "does not start"),
        (with_other_version, "reports version 98.0.0"),
    ] {
        installation.publish(NEW_VERSION, &archive);
        installation.assert_update_fails(cause);
    }
    assert!(!installation.world.has("../evil"));
}

#[test]
fn a_bad_download_leaves_the_old_binary_working() {
    let installation = Installation::new("bin");

    let unsigned = release_archive("#!/bin/sh\necho workban 99.0.0 # forged\n");
    let mut cut_off = response("200 OK", release_archive(NEW_BINARY));
    cut_off.truncate(90);
    let announced_too_large = b"HTTP/1.1 200 OK\r\nContent-Length: 999999999\r\n\r\n".to_vec();

    for (download, cause) in [
        (response("200 OK", unsigned), "checksum"),
        (cut_off, "cut off"),
        (announced_too_large, "over the limit"),
        (response("404 Not Found", ""), "404"),
    ] {
        installation.set_response(ARCHIVE, download);
        installation.assert_update_fails(cause);
    }

    let mut unannounced_too_large = b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n".to_vec();
    unannounced_too_large.extend(vec![b' '; 2 << 20]);
    installation.set_response(MANIFEST, unannounced_too_large);
    installation.assert_update_fails("over the limit");
}

#[test]
fn an_older_release_and_one_signed_by_another_key_are_not_installed() {
    let mut installation = Installation::new("bin");

    installation.publish("0.0.1", &release_archive("#!/bin/sh\necho workban 0.0.1\n"));
    let output = installation.run("update").ok();
    assert_has(&output, &["older 0.0.1", "never goes back"]);

    installation.signing_keys = KeyPair::generate_unencrypted_keypair().unwrap();
    installation.publish(NEW_VERSION, &release_archive(NEW_BINARY));
    installation.assert_update_fails("signature");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_directory_that_cannot_be_written_is_named() {
    let installation = Installation::new("bin");

    let update = installation.run("update");
    let output = crate::faults::failing(update, "/bin/.workban", 1, "EACCES").exits(2);

    assert_has(
        &output,
        &["cannot update", "/bin/workban", "Permission denied"],
    );
    assert_eq!(installation.installed_version(), VERSION);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn the_file_that_replaces_the_binary_has_been_synced() {
    use std::os::unix::fs::MetadataExt;

    const TELLS_ITS_INODE: &str = r#"#!/bin/sh
ls -i "$0" > "$HOME/tried"
echo workban 99.0.0
"#;
    /// What happens to the new file before it is tried out.
    const STEPS: [&str; 4] = ["open", "write", "fchmod", "fsync"];

    let installation = Installation::new("bin");
    installation.publish(NEW_VERSION, &release_archive(TELLS_ITS_INODE));

    for (index, step) in STEPS.iter().enumerate() {
        let update = installation.run("update");
        let output = crate::faults::failing(update, ".workban-new", index + 1, "ENOSPC").exits(2);
        assert_has(&output, &["cannot write", "No space left"]);
        assert_eq!(installation.installed_version(), VERSION, "{step}");
    }

    installation.world.write("../bin/.workban-new", "left over");
    installation.run("update").ok();
    let tried = installation.world.read("../tried");
    let installed = installation.binary.metadata().unwrap().ino().to_string();
    assert_eq!(tried.split_whitespace().next(), Some(installed.as_str()));
}

#[test]
fn of_two_updates_at_once_one_steps_back() {
    // An update runs the new binary while it holds the lock. This one keeps it there until told.
    const WAITING_BINARY: &str = r#"#!/bin/sh
touch "$HOME/started"
until [ -e "$HOME/go" ]; do sleep 0.05; done
echo workban 99.0.0
"#;

    let installation = Installation::new("bin");
    installation.publish(NEW_VERSION, &release_archive(WAITING_BINARY));

    let first = installation.run("update");
    let first = std::thread::spawn(|| first.ok());
    eventually(|| installation.world.has("../started"), &true);

    let second = installation.run("update").exits(2);
    assert_has(&second, &["another workban process holds"]);

    installation.world.write("../go", "");
    assert_has(&first.join().unwrap(), &["Updated"]);
    assert_eq!(installation.installed_version(), NEW_VERSION);
}

#[test]
fn a_session_updates_a_standalone_binary_unless_told_not_to() {
    let installation = Installation::new("bin");
    let world = &installation.world;

    let in_ci = installation.session_start().env("CI", "1").ok();
    assert!(!in_ci.contains("background"));

    world.write(CONFIG, "project = 'shop'\nauto_update = false\n");
    assert!(!installation.session_start().ok().contains("background"));

    // A repo cannot choose the feed, so this URL is ignored and the update succeeds.
    world.write(
        CONFIG,
        "project = 'shop'\n[update]\nurl = 'http://127.0.0.1:1'\n",
    );
    assert_has(&installation.session_start().ok(), &["in the background"]);
    eventually(|| installation.installed_version(), &NEW_VERSION.into());
    assert_eq!(installation.downloads_of(MANIFEST), 1);
}

#[test]
fn a_release_outside_the_repos_range_is_installed_only_by_hand() {
    let installation = Installation::new("bin");
    let world = &installation.world;
    world.write(CONFIG, "project = 'shop'\nrequires = '<99'\n");

    let unattended = installation.run("update").env("WORKBAN_BACKGROUND", "1");
    assert_eq!(unattended.ok(), "");
    assert_eq!(installation.downloads_of(ARCHIVE), 0);
    let briefing = installation.session_start().env("CI", "1").ok();
    assert!(!briefing.contains(NEW_VERSION), "{briefing}");
    assert_has(&world.doctor("versions"), &["ok: ", NEW_VERSION]);

    assert_has(&installation.run("update").ok(), &["requires workban <99"]);
    assert_eq!(installation.installed_version(), NEW_VERSION);
}

#[test]
fn a_pre_release_is_installed_only_on_request() {
    let installation = Installation::new("bin");
    let candidate = format!("{NEW_VERSION}-rc.1");
    let binary = NEW_BINARY.replace(NEW_VERSION, &candidate);
    installation.publish(&candidate, &release_archive(&binary));

    for arguments in ["update", "update --check"] {
        assert_has(&installation.run(arguments).ok(), &["pre-release", "--pre"]);
    }
    installation.run("update --check --pre").exits(1);
    let briefing = installation.session_start().env("CI", "1").ok();
    assert!(!briefing.contains(&candidate), "{briefing}");
    assert_eq!(installation.downloads_of(ARCHIVE), 0);

    installation.run("update --pre").ok();
    assert_eq!(installation.installed_version(), candidate);
}

#[test]
fn a_package_managers_binary_is_only_told_and_the_feed_is_asked_once() {
    for (directory, advice) in [
        ("node_modules/workban-x/bin", "npm install --global"),
        ("Cellar/workban/bin", "brew upgrade"),
    ] {
        let installation = Installation::new(directory);

        // The first session start asks in the background, and a later one has the answer.
        let briefing = || installation.session_start().ok();
        eventually(|| briefing().contains("99.0.0 is out"), &true);
        assert_has(&briefing(), &[advice, "nothing was replaced"]);
        assert_eq!(installation.downloads_of(MANIFEST), 1);

        assert_has(&installation.run("update").exits(1), &[advice]);
        assert_eq!(installation.installed_version(), VERSION);
        assert_eq!(installation.downloads_of(ARCHIVE), 0);
    }
}

#[test]
fn without_a_usable_feed_update_says_what_to_do() {
    let world = World::new();

    let update = world.workban("update").exits(1);
    assert_has(&update, &["no release feed", "by hand"]);

    let check = world.workban("update --check").exits(2);
    assert_has(&check, &["no release feed"]);

    for (settings, cause) in [
        ("url = 'releases'", "no HTTP"),
        ("url = 'https://r.example'", "no public key"),
        (
            "url = 'https://r.example'\npublic_keys = ['x']",
            "no minisign",
        ),
    ] {
        world.write(USER_CONFIG, format!("[update]\n{settings}\n"));
        assert_has(&world.workban("update").exits(2), &[cause]);
    }
}
