use super::*;

fn parse(typed: &str) -> Result<Source> {
    let cwd = tempfile::tempdir().unwrap();
    Source::parse(typed, &Env::new(cwd.path().into(), Vec::new()))
}

#[test]
fn a_url_stays_as_typed_and_names_the_pack() {
    for url in [
        "https://git.example/team/acme",
        "https://git.example:8443/team/Acme.git/",
        "ssh://git@[::1]:22/team/acme.git",
        "git@git.example:acme.git",
        "work:team/acme",
        "git://git.example/acme",
        "file:///x/acme/.git",
    ] {
        let source = parse(url).unwrap();
        assert_eq!(source, Source::Git(url.to_owned()));
        assert_eq!(source.default_name(&Place::Root), "acme", "{url}");
    }
}

#[test]
fn a_default_name_is_always_valid() {
    let source = Source::Folder("/x/acme/".into());
    for (place, name) in [
        (folder("./"), "acme"),
        (folder("plugins/Web Tools/"), "web-tools"),
        (plugin("_wordpress.com"), "wordpress-com"),
        (plugin("workban"), "workban-pack"),
        (plugin("規則"), "acme"),
        (plugin(&"a".repeat(70)), &"a".repeat(64)),
    ] {
        assert_eq!(source.default_name(&place), name);
    }
}

#[test]
fn a_folder_wins_over_a_repo_on_github() {
    let on_github = Source::Git("https://github.com/team/acme.git".to_owned());
    assert_eq!(parse("team/acme").unwrap(), on_github);
    assert_refused(parse("./acme"), "is no folder");

    let cwd = tempfile::tempdir().unwrap();
    fs::create_dir_all(cwd.path().join("team/acme")).unwrap();
    let source = Source::parse("team/acme", &Env::new(cwd.path().into(), Vec::new()));
    assert!(matches!(source, Ok(Source::Folder(path)) if path.ends_with("team/acme")));
}

/// Checks a URL as a config would hold it.
fn check_url(url: &str) -> Result<()> {
    check(&GitSource {
        url: url.to_owned(),
        follows: Follows::DefaultBranch,
        place: Place::Root,
    })
}

#[test]
fn options_and_commands_are_refused() {
    for url in [
        "--upload-pack=x",
        "--upload-pack=x:y",
        "ext::x",
        "fd::3",
        "helper::https://git.example/a",
        "helper://git.example/a",
        "ssh://-option/a",
        "ssh://%2Doption/a",
        "ssh://[-option]/a",
        "ssh://-option@git.example/a",
        "git@-option:a",
        "git@git.example:-a",
        "https://git.example/a\nb",
        "../acme",
    ] {
        assert!(parse(url).is_err() && check_url(url).is_err(), "{url}");
    }
}

#[test]
fn a_secret_is_refused_and_not_repeated() {
    for url in [
        "https://me:hunter2@git.example/a",
        "https://me:hunter2/x@git.example/a",
        "https://hunter2@git.example/a",
        "https://git.example/a?token=hunter2",
        "ssh://me:hunter2@git.example/a",
        "me:hunter2@git.example:a",
    ] {
        let message = check_url(url).unwrap_err().in_one_line();
        assert!(
            message.contains("credential helper") && !message.contains("hunter2"),
            "{url}"
        );
    }
}

#[test]
fn a_ref_a_path_and_a_locked_commit_are_checked() {
    let acme = Publisher::new();
    for name in ["--all", "main:other", "v*", "main~1"] {
        let source = acme.source(reference(name), Place::Root);
        assert_refused(newest(&source, &acme.env), "cannot name a branch");
    }
    for path in ["../x", "a/../../x", "/x", "C:/x"] {
        assert_refused(acme.fetch_place(folder(path)), "leaves the source");
    }
    let source = acme.source(Follows::DefaultBranch, Place::Root);
    let locked = Revision::of_commit("--all");
    assert_refused(acme.fetch(&source, Some(&locked)), "not the full hash");
    assert!(!still_fits(&source, &locked));
}
