use serde_json::{Value, json};

use super::*;

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const MANIFEST: &str = ".claude-plugin/plugin.json";

fn offer(publisher: &Publisher, plugins: &Value) {
    publisher.publish(&[(MARKETPLACE, &json!({ "plugins": plugins }).to_string())]);
}

fn manifest(fetched: &Fetched) -> Value {
    serde_json::from_str(text_of(fetched, MANIFEST)).unwrap()
}

#[test]
fn a_plugin_is_found_by_its_name_or_a_former_one() {
    let acme = Publisher::new();
    let marketplace = json!({
        "metadata": {"pluginRoot": "./plugins"},
        "renames": {"older": "old", "old": "web", "gone": null, "ring": "ring"},
        "plugins": [
            {"name": "web", "source": "web"},
            {"name": "api", "source": {"source": "local", "path": "./plugins/api"}},
            {"name": "node", "source": {"source": "npm", "package": "node"}},
            {"name": "out", "source": "./../other"},
        ],
    });
    acme.publish(&[
        (
            ".agents/plugins/marketplace.json",
            &format!("\u{feff}{marketplace}"),
        ),
        ("LICENSE", "root"),
        ("plugins/web/a.md", ""),
        ("plugins/api/LICENCE.txt", "own"),
    ]);

    let web = acme.fetch_place(plugin("older")).unwrap();
    assert_eq!(web.source.place, plugin("web"));
    assert_eq!(paths(&web.files), ["LICENSE", "a.md"]);
    let copied = |place| read_folder(&acme.repo, &|_| true, &place, &acme.env, false);
    assert_eq!(
        paths(&copied(plugin("web")).unwrap().files),
        ["LICENSE", "a.md"]
    );
    assert_eq!(
        paths(&copied(plugin("api")).unwrap().files),
        ["LICENCE.txt"]
    );

    for (place, cause) in [
        (Place::Root, "4 plugins: api, node, out, web"),
        (plugin("gone"), "it has api, node, out, web"),
        (plugin("ring"), "no plugin `ring`"),
        (plugin("node"), "of the kind `npm`"),
        (plugin("out"), "leaves the source"),
    ] {
        assert_refused(acme.fetch_place(place.clone()), cause);
        assert_refused(copied(place), cause);
    }
}

#[test]
fn the_only_plugin_is_taken_unless_the_root_is_that_plugin() {
    let acme = Publisher::new();
    acme.write(&[("web/a.md", "")]);
    offer(&acme, &json!([{"name": "web", "source": "./web"}]));
    assert_eq!(
        acme.fetch_place(Place::Root).unwrap().source.place,
        plugin("web")
    );

    acme.write(&[(MANIFEST, r#"{"name": "web"}"#)]);
    for source in [json!("./"), json!({"source": "url", "url": acme.url()})] {
        offer(
            &acme,
            &json!([{"name": "web", "source": source, "strict": false}]),
        );
        let fetched = acme.fetch_place(Place::Root).unwrap();
        assert_eq!(fetched.source.place, Place::Root);
        assert_eq!(text_of(&fetched, MANIFEST), r#"{"name": "web"}"#);
    }
}

#[test]
fn an_entry_stands_in_for_the_manifest_or_adds_to_it() {
    let acme = Publisher::new();
    acme.write(&[
        ("skills/pdf/SKILL.md", ""),
        ("skills/pdf-forms/SKILL.md", ""),
        ("skills/pdf-forms/fill.py", ""),
        ("skills/shared/util.py", ""),
        (
            "web/.claude-plugin/plugin.json",
            r#"{"name": "own", "agents": "./a.md"}"#,
        ),
    ]);
    offer(
        &acme,
        &json!([
            {"name": "pdf", "source": "./", "strict": false, "version": "1.0.0", "skills": ["./skills/pdf"]},
            {"name": "web", "source": "./web", "category": "web", "agents": ["./b.md"]},
        ]),
    );

    let pdf = acme.fetch_place(plugin("pdf")).unwrap();
    let mut skills = paths(&pdf.files);
    skills.retain(|path| path.starts_with("skills/"));
    assert_eq!(skills, ["skills/pdf/SKILL.md", "skills/shared/util.py"]);
    assert_eq!(
        manifest(&pdf),
        json!({"name": "pdf", "version": "1.0.0", "skills": ["./skills/pdf"]})
    );
    let web = acme.fetch_place(plugin("web")).unwrap();
    assert_eq!(
        manifest(&web),
        json!({"name": "own", "agents": ["./a.md", "./b.md"]})
    );
}

#[test]
fn a_locked_revision_settles_the_files_of_a_remote_plugin() {
    let (acme, other) = (Publisher::new(), Publisher::new());
    let first = other.publish(&[("p/a.md", "first")]);
    let second = other.publish(&[("p/a.md", "second")]);
    let url = other.url();
    offer(
        &acme,
        &json!([
            {"name": "pinned", "source": {"source": "git-subdir", "url": url, "path": "p", "ref": "main", "sha": first}},
            {"name": "loose", "source": {"source": "url", "url": url, "ref": "main"}},
        ]),
    );

    let pinned = acme.fetch_place(plugin("pinned")).unwrap();
    assert_eq!(
        (text_of(&pinned, "a.md"), &pinned.source.url),
        ("first", &acme.url())
    );
    let loose = acme.fetch_place(plugin("loose")).unwrap();
    assert_eq!(loose.source, other.source(reference("main"), folder(".")));
    assert_eq!(loose.revision.commit, second);

    other.publish(&[("p/a.md", "third")]);
    let again = acme.fetch(&loose.source, Some(&loose.revision)).unwrap();
    assert_eq!(text_of(&again, "p/a.md"), "second");
    let by_hand = acme.source(Follows::DefaultBranch, plugin("loose"));
    assert_refused(
        acme.fetch(&by_hand, Some(&pinned.revision)),
        "cannot be locked",
    );

    let mut from_afar = pinned.source;
    from_afar.url = "https://127.0.0.1/acme".to_owned();
    acme.git(&format!(
        "config --global url.{}.insteadOf {}",
        acme.url(),
        from_afar.url
    ));
    assert_refused(
        acme.fetch(&from_afar, None),
        "may not name a repo on this machine",
    );
}
