use super::*;
use crate::pack::listing;

#[test]
fn a_range_takes_its_highest_tag() {
    let acme = Publisher::new();
    let mut commits = Vec::new();
    for tag in [
        "v1.2.0",
        "-am note 1.10.0",
        "v1.11.0-rc.1",
        "v2.0",
        "web-v1.50.0",
    ] {
        commits.push(acme.commit());
        acme.git(&format!("tag {tag}"));
    }

    for (typed, tag, index) in [
        ("^1", "1.10.0", 1),
        ("~1.2", "v1.2.0", 0),
        ("^1.11.0-rc", "v1.11.0-rc.1", 2),
        ("*", "v2.0", 3),
    ] {
        let source = acme.source(range(typed), plugin("web"));
        let found = newest(&source, &acme.env).unwrap();
        assert_eq!(
            (found.tag.as_deref(), &found.commit),
            (Some(tag), &commits[index])
        );
        assert!(still_fits(&source, &found));
        assert!(!still_fits(&acme.source(range("^3"), Place::Root), &found));
    }
    assert_refused(
        newest(&acme.source(range("^3"), Place::Root), &acme.env),
        "no tag in the range `^3`; its tags are v2.0, v1.11.0-rc.1, 1.10.0, v1.2.0, web-v1.50.0",
    );
}

#[test]
fn a_plugin_has_tags_of_its_own() {
    let acme = Publisher::new();
    acme.commit();
    for tag in [
        "web-v1.0.0",
        "web--v1.1.0",
        "web-tools-v1.2.0",
        "api-v1.3.0",
    ] {
        acme.git(&format!("tag {tag}"));
    }
    for place in [plugin("web"), folder("plugins/web")] {
        let source = acme.source(range("^1"), place);
        let found = newest(&source, &acme.env).unwrap();
        assert_eq!(found.tag.as_deref(), Some("web--v1.1.0"));
        assert!(still_fits(&source, &found));
    }
}

#[test]
fn a_revision_fits_only_the_ref_that_gave_it() {
    let acme = Publisher::new();
    let first = acme.publish(&[("a", "first")]);
    acme.git("branch stable");
    acme.publish(&[("a", "second")]);
    acme.git("tag release");
    acme.publish(&[("a", "third")]);

    let cases = [
        (Follows::DefaultBranch, "third"),
        (reference("stable"), "first"),
        (reference("release"), "second"),
    ];
    for (follows, text) in &cases {
        let fetched = acme
            .fetch(&acme.source(follows.clone(), Place::Root), None)
            .unwrap();
        assert_eq!(text_of(&fetched, "a"), *text);
        for (other, _) in &cases {
            let source = acme.source(other.clone(), Place::Root);
            assert_eq!(still_fits(&source, &fetched.revision), other == follows);
        }
    }
    let fetched = acme.fetch(&acme.source(reference(&first), Place::Root), None);
    assert_eq!(text_of(&fetched.unwrap(), "a"), "first");
}

#[test]
fn a_locked_commit_is_found_on_any_server() {
    for (protocol, format) in [("2", "sha1"), ("0", "sha1"), ("2", "sha256")] {
        let acme = Publisher::with_format(format);
        // The old protocol gives no commit by its hash unless a ref names it.
        acme.git(&format!("config --global protocol.version {protocol}"));
        let commit = acme.publish(&[("a", "first")]);
        acme.git("tag -am note v1.0.0");
        let sources = [
            Follows::DefaultBranch,
            reference("main"),
            reference(&commit),
            range("^1"),
        ]
        .map(|follows| acme.source(follows, Place::Root));
        let locked = sources.each_ref().map(|it| newest(it, &acme.env).unwrap());
        acme.publish(&[("a", "second")]);

        for (source, locked) in sources.iter().zip(&locked) {
            assert_eq!(
                text_of(&acme.fetch(source, Some(locked)).unwrap(), "a"),
                "first"
            );
        }
        let unknown = Revision::of_commit(&"1".repeat(commit.len()));
        assert_refused(
            acme.fetch(&sources[0], Some(&unknown)),
            "has no commit 1111",
        );
        acme.git("tag -f v1.0.0");
        assert_refused(acme.fetch(&sources[3], Some(&locked[3])), "has moved from");
    }
}

#[test]
fn an_error_has_gits_own_message() {
    let acme = Publisher::new();
    assert_refused(acme.fetch_place(Place::Root), "has no default branch");
    fs::remove_dir_all(&acme.repo).unwrap();
    assert_refused(
        acme.fetch_place(Place::Root),
        "does not appear to be a git repository",
    );
}

#[test]
fn bytes_and_modes_are_the_commits_and_faults_lie_beside_them() {
    let acme = Publisher::new();
    acme.publish(&[
        ("LICENSE", "terms"),
        ("p/.gitattributes", "*.md text eol=crlf\n"),
        ("p/docs/a.md", "one\n"),
        ("p/.DS_Store", ""),
        (
            "p/model",
            "version https://git-lfs.github.com/spec/v1\nsize 9\n",
        ),
    ]);
    acme.git("config core.protectNTFS false");
    acme.stage("100755", "p/run", "#!/bin/sh\r\n");
    acme.stage("100644", "p/why?", "");
    acme.stage("120000", "p/linked", "docs");
    acme.stage("120000", "p/out", "../LICENSE");
    acme.stage("120000", "alias", "p");
    acme.stage("120000", "escape", "..");
    acme.git(&format!(
        "update-index --add --cacheinfo 160000,{},p/sub",
        "1".repeat(40)
    ));
    acme.commit();

    for path in ["./p/", "alias"] {
        let fetched = acme.fetch_place(folder(path)).unwrap();
        assert_eq!(text_of(&fetched, "linked/a.md"), "one\n");
        assert_eq!(text_of(&fetched, "run"), "#!/bin/sh\r\n");
        assert_eq!(text_of(&fetched, "LICENSE"), "terms");
        assert!(fetched.files["run"].is_executable && !fetched.files["docs/a.md"].is_executable);
        assert!(!fetched.files.contains_key(".DS_Store"));

        let faults: Vec<_> = fetched
            .faults
            .iter()
            .map(|it| listing::refusal(it).message)
            .collect();
        assert_eq!(
            faults[..3],
            [
                "out: a link that leaves the pack",
                "sub: a submodule, which is not fetched",
                if cfg!(windows) {
                    "why?: a name in this path is no plain file name"
                } else {
                    "model: a pointer to a file in Git LFS, which is not fetched"
                },
            ]
        );
        assert_eq!(faults.len(), 4);
    }
    for path in ["escape", "p/sub", "p/run", "gone"] {
        assert_refused(acme.fetch_place(folder(path)), "has no folder");
    }
}

#[test]
fn sizes_count_once_for_each_link() {
    let acme = Publisher::new();
    acme.stage("100644", "0/large", &"x".repeat(1 << 20));
    for level in 1..9 {
        for name in ["a", "b"] {
            acme.stage(
                "120000",
                &format!("{level}/{name}"),
                &format!("../{}", level - 1),
            );
        }
    }
    acme.commit();
    assert_refused(
        acme.fetch_place(Place::Root),
        "large: the pack is over 256 MiB",
    );
}

#[test]
fn the_users_config_applies_and_that_of_the_repo_around_does_not() {
    let acme = Publisher::new();
    acme.publish(&[("a", "first")]);
    let mut source = acme.source(Follows::DefaultBranch, Place::Root);
    source.url = "file:///short".to_owned();
    acme.git(&format!(
        "config --global url.{}.insteadOf file:///short",
        acme.url()
    ));
    acme.git("config protocol.file.allow never");

    let mut variables: Vec<_> = acme
        .env
        .variables()
        .map(|(k, v)| (k.into(), v.into()))
        .collect();
    variables.retain(|(name, _)| name != "TMPDIR");
    for (name, path) in [
        ("TMPDIR", "."),
        ("GIT_DIR", ".git"),
        ("GIT_COMMON_DIR", ".git"),
        ("GIT_OBJECT_DIRECTORY", "nowhere"),
    ] {
        variables.push((name.into(), acme.repo.join(path).into()));
    }
    let in_hook = Env::new(acme.repo.clone(), variables);
    assert_eq!(
        paths(&fetch(&source, None, &in_hook, false).unwrap().files),
        ["a"]
    );
}
