use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::base::config::packs::{PackConfig, item_pattern};
use crate::base::error::Kind;
use crate::pack::{File, Files, Item, Pack, copy};
use crate::testing::{mutations, seeded};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const SERVER: &str = r#"{"command": "srv"}"#;

fn files<T: AsRef<[u8]>>(entries: &[(&str, T)]) -> Files {
    let file = |(path, bytes): &(&str, T)| {
        let file = File {
            content: bytes.as_ref().to_vec().into(),
            is_executable: false,
        };
        ((*path).to_owned(), file)
    };
    entries.iter().map(file).collect()
}

/// Files whose content does not matter.
fn paths(paths: &str) -> Files {
    files(&paths.split(", ").map(|it| (it, "Text")).collect::<Vec<_>>())
}

fn with(mut all: Files, more: &[(&str, &str)]) -> Files {
    all.extend(files(more));
    all
}

/// A pattern with `!` in front is skipped, and any other is among the only ones.
fn choosing(patterns: &[&str]) -> PackConfig {
    let mut config = PackConfig::default();
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(skipped) => config.selection.skip.push(item_pattern(skipped).unwrap()),
            None => config.selection.only.push(item_pattern(pattern).unwrap()),
        }
    }
    config
}

fn load(files: Files) -> Pack {
    Pack::load("acme", files, &PackConfig::default()).unwrap()
}

fn refusal(files: Files) -> String {
    let error = Pack::load("acme", files, &PackConfig::default()).unwrap_err();
    assert_eq!(error.kind, Kind::Invalid);
    error.in_one_line()
}

fn names(pack: &Pack) -> String {
    let names: Vec<String> = pack.items.iter().map(Item::name).collect();
    names.join(", ")
}

fn left_out(pack: &Pack) -> String {
    let mut all: Vec<&str> = pack.left_out.iter().map(|it| it.0.as_str()).collect();
    all.sort_unstable();
    all.join(", ")
}

fn listed(files: &Files) -> String {
    files.keys().cloned().collect::<Vec<_>>().join(", ")
}

fn files_of_skill(pack: &Pack) -> String {
    match &pack.items[0] {
        Item::Skill(skill) => listed(&skill.files),
        other => panic!("{other:?}"),
    }
}

fn hook_file(command: &str) -> String {
    serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})
        .to_string()
}

#[test]
fn markdown_items_are_named_by_their_paths() {
    let pack = load(paths(
        "rules/a.mdc, rules/web/b c.MD, rules/common/agents.md, rules/README.md, rules/AGENTS.md, \
         rules/.gitkeep, instructions/d.instructions.md, instructions/notes.md, agents/e.agent.md, \
         agents/openai.yaml, commands/git/f.md, commands/readme.md, prompts/g.prompt.md, \
         Skills/h/SKILL.md, .lsp.json, output-styles/i.md",
    ));
    assert_eq!(
        names(&pack),
        "rules/a, rules/common/agents, rules/web/b c, rules/d, agents/e, \
         commands/git/f, commands/readme, commands/g"
    );
    assert_eq!(
        left_out(&pack),
        ".lsp.json, Skills/, agents/openai.yaml, output-styles/, rules/AGENTS.md, rules/README.md"
    );
}

#[test]
fn a_rule_has_the_globs_of_any_clients_key() {
    let cases: [(&str, &[&str]); 7] = [
        ("paths:\r\n  - \"web/**\"", &["web/**"]),
        ("globs: *.ts, *.{js,jsx}", &["*.ts", "*.{js,jsx}"]),
        ("applyTo: 'a/**,b/**'", &["a/**", "b/**"]),
        ("applyTo: **", &[]),
        ("paths: ['**/*']", &[]),
        ("globs: a/**\nalwaysApply: true", &[]),
        ("description: None", &[]),
    ];
    for (yaml, expected) in cases {
        let pack = load(files(&[(
            "rules/a.md",
            format!("\u{feff}---\n{yaml}\n---\n"),
        )]));
        assert!(
            matches!(&pack.items[0], Item::Rule(it) if it.globs == expected),
            "{yaml}"
        );
    }
}

#[test]
fn a_skill_is_an_outermost_folder_with_its_file() {
    let pack = load(paths(
        "skills/a/SKILL.md, skills/a/0/SKILL.md, skills/a-b/skill.md, skills/group/c/SKILL.md, \
         skills/group/shared/x, skills/group/shared/y, skills/README.md, SKILL.md",
    ));
    assert_eq!(names(&pack), "skills/a-b, skills/a, skills/c");
    assert_eq!(files_of_skill(&pack), "SKILL.md");
    assert_eq!(
        left_out(&pack),
        "SKILL.md, skills/README.md, skills/group/shared/"
    );
}

#[test]
fn a_skill_lacks_what_a_client_or_git_would_act_on() {
    let others = paths(
        "skills/a/.gitignore, skills/a/AGENTS.md, skills/a/x/claude.md, skills/a/.mcp.json, \
         skills/a/.claude-plugin/plugin.json, skills/a/x/.Claude/y, skills/a/x/agents.md",
    );
    let source = with(others, &[("skills/a/SKILL.md", "See x/agents.md")]);
    let pack = load(source.clone());
    assert_eq!(files_of_skill(&pack), "SKILL.md, x/agents.md");
    assert_eq!(pack.left_out.len(), 6);

    let copied = copy(source, &PackConfig::default()).unwrap();
    assert_eq!(listed(&copied), "skills/a/SKILL.md, skills/a/x/agents.md");
}

#[test]
fn a_skill_at_the_root_is_the_whole_pack() {
    let source = paths("SKILL.md, rules/a.md, agents/openai.yaml, .github/ci.yml, LICENSE");
    let pack = load(source.clone());
    assert_eq!(names(&pack), "skills/acme");
    assert_eq!(
        files_of_skill(&pack),
        "LICENSE, SKILL.md, agents/openai.yaml, rules/a.md"
    );
    assert_eq!(left_out(&pack), "");

    let named = with(source, &[("SKILL.md", "---\nname: pdf\n---\n")]);
    assert_eq!(names(&load(named)), "skills/pdf");
}

#[test]
fn a_manifest_adds_skills_and_replaces_commands() {
    let manifest = r#"{"name": "a", "skills": "./.claude/skills/", "commands": ["./x/a.md", "./gone"],
        "hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?", "timeout": 1.5}]}]},
        "mcpServers": ["./.mcp.json", {"b": {"url": "https://h"}}], "lspServers": {}}"#;
    let source = with(
        paths("skills/a/SKILL.md, .claude/skills/b/SKILL.md, x/a.md, commands/b.md"),
        &[
            (".codex-plugin/plugin.json", manifest),
            (".mcp.json", r#"{"a": {"command": "x"}}"#),
        ],
    );
    let pack = load(source.clone());
    assert_eq!(
        names(&pack),
        "skills/b, skills/a, commands/a, hooks, mcp/a, mcp/b"
    );
    assert_eq!(
        left_out(&pack),
        ".codex-plugin/plugin.json: ./gone, .codex-plugin/plugin.json: lspServers, commands/b.md"
    );
    let Item::Hooks(hooks) = &pack.items[3] else {
        panic!()
    };
    assert_eq!(
        (hooks[0].command.as_str(), hooks[0].timeout_seconds),
        ("", Some(2))
    );

    let copied = copy(source, &PackConfig::default()).unwrap();
    assert!(copied.contains_key("_.claude/skills/b/SKILL.md"));
    assert_eq!(names(&load(copied)), names(&pack));
}

#[test]
fn servers_and_permissions_are_read_in_each_form() {
    for servers in [
        format!("\u{feff}{{\r\n\"a\": {SERVER}}}"),
        format!(r#"{{"$schema": "x", "mcpServers": {{"a": {SERVER}}}}}"#),
    ] {
        let settings = r#"{"model": "x", "permissions": {"deny": ["a"], "defaultMode": "plan"}}"#;
        let pack = load(files(&[
            (".mcp.json", servers.as_str()),
            ("settings.json", settings),
        ]));
        assert_eq!(names(&pack), "mcp/a, permissions");
        assert_eq!(
            left_out(&pack),
            "settings.json: model, settings.json: permissions.defaultMode"
        );
    }
    let empty = files(&[
        (".mcp.json", ""),
        ("settings.json", "{}"),
        ("hooks/hooks.json", "\n"),
    ]);
    assert_eq!(names(&load(empty)), "");
}

#[test]
fn a_server_that_starts_in_its_plugin_names_the_root() {
    let servers =
        r#"{"a": {"command": "node", "args": ["./s.js", "${PLUGIN_ROOT}/x"], "cwd": "."}}"#;
    let pack = load(files(&[(".mcp.json", servers), ("s.js", "")]));
    let Item::Server(server) = &pack.items[0] else {
        panic!()
    };
    assert_eq!(
        server.definition.canonical(),
        r#"{"args":["${CLAUDE_PLUGIN_ROOT}/s.js","${CLAUDE_PLUGIN_ROOT}/x"],"command":"node"}"#
    );
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let cases = [
        ("hooks/hooks.json", "{", ":1:1: invalid JSON"),
        (
            "hooks/hooks.json",
            r#"{"hooks": []}"#,
            ":1:11: `hooks` must be an object",
        ),
        (
            "hooks/hooks.json",
            r#"{"Stop": [{}]}"#,
            ":1:11: a group of handlers must have `hooks`",
        ),
        (
            "hooks/hooks.json",
            r#"{"Stop": [{"hooks": [{}]}]}"#,
            ":1:22: this handler must have a",
        ),
        (".mcp.json", "[]", ":1:1: the top level must be an object"),
        (
            "rules/a.md",
            "---\rpaths: web/**\r---\rText.\r",
            ": its lines end with CR alone",
        ),
        (
            ".mcp.json",
            "{\"a\":\n{}}",
            ":2:1: the server `a` must have a `command` or a `url`",
        ),
        (
            ".mcp.json",
            r#"{"a": {"args": [1]}}"#,
            ":1:17: each element of `args` must be a string",
        ),
        (
            ".mcp.json",
            r#"{"a/b": {"url": ""}}"#,
            ": `a/b` is no plain file name",
        ),
        (
            ".mcp.json",
            r#"{"a": {"url": ""}, "A": {"url": ""}}"#,
            ": `mcp/A` differs only in case",
        ),
        (
            "settings.json",
            r#"{"permissions": {"ask": "a"}}"#,
            ":1:25: `ask` must be an array",
        ),
        (
            MANIFEST,
            r#"{"skills": "./a/../../b"}"#,
            ":1:12: the path `./a/../../b` leaves the pack",
        ),
        (
            MANIFEST,
            r#"{"hooks": "C:\\a.json"}"#,
            ":1:11: the path `C:\\a.json` leaves the pack",
        ),
        (
            MANIFEST,
            r#"{"agents": 1}"#,
            ":1:12: a path in `agents` must be a string",
        ),
        (
            "SKILL.md",
            "---\nname: ../a\n---\n",
            ": `../a` is no plain file name",
        ),
        ("rules/Nul.x.md", "", ": `Nul.x` is no plain file name"),
        ("rules/..md", "", ": `.` is no plain file name"),
        ("agents/why?.md", "", ": `why?` is no plain file name"),
        ("commands/a.md", "a\0", ":1:2: a NUL byte"),
        (
            "rules/a.md",
            "—\né\u{202e}",
            ":2:2: hidden text: U+202E is a bidirectional control",
        ),
        (
            "README.md",
            "\u{1f3f4}\u{e0041}\u{e007f}",
            ":1:2: hidden text: U+E0041 is a tag",
        ),
        (
            "agents/a.md",
            "---\ndescription: \"Reviews\\U000E0041\"\n---\n",
            ": hidden text: U+E0041 is a tag character, written as an escape",
        ),
    ];
    for (path, text, cause) in cases {
        let message = refusal(files(&[(path, text)]));
        assert!(message.starts_with(&format!("{path}{cause}")), "{message}");
    }
    assert_eq!(
        refusal(paths("skills/x/a/SKILL.md, skills/y/a/SKILL.md")),
        "skills/y/a/SKILL.md: there is another `skills/a` in skills/x/a/SKILL.md"
    );
    assert_eq!(
        refusal(files(&[("skills/a/SKILL.md", b"\xe9")])),
        "skills/a/SKILL.md:1:1: the text is not UTF-8"
    );
}

#[test]
fn of_two_subagents_with_one_name_the_second_is_left_out() {
    let named = "---\nname: review\n---\nText";
    let pack = load(files(&[
        ("agents/a.md", named),
        ("agents/b.md", named),
        ("agents/review.md", "Text"),
        ("commands/review.md", named),
    ]));
    assert_eq!(names(&pack), "agents/a, commands/review");
    assert_eq!(left_out(&pack), "agents/b, agents/review");
    assert!(
        pack.left_out[0]
            .1
            .starts_with("agents/a is also named `review`")
    );
}

#[test]
fn names_that_are_one_file_on_a_mac_are_refused() {
    assert_eq!(
        refusal(paths("rules/caf\u{e9}.md, rules/cafe\u{301}.md")),
        "rules/caf\u{e9}.md: `rules/caf\u{e9}` differs only in how an accent is encoded \
         from `rules/cafe\u{301}` in rules/cafe\u{301}.md"
    );
    let message = refusal(paths("rules/CAF\u{c9}.md, rules/cafe\u{301}.md"));
    assert!(message.contains("differs only in case"), "{message}");
}

#[test]
fn a_flag_is_no_hidden_text_and_hidden_text_can_be_allowed() {
    let england = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}";
    assert_eq!(names(&load(files(&[("rules/a.md", england)]))), "rules/a");

    let hidden = files(&[("rules/a.md", format!("{england}\u{e0041}"))]);
    assert!(refusal(hidden.clone()).contains("`--allow-hidden-text`, or set `allow_hidden_text"));
    let config = PackConfig {
        allows_hidden_text: true,
        ..PackConfig::default()
    };
    assert_eq!(names(&Pack::load("a", hidden, &config).unwrap()), "rules/a");
}

#[test]
fn markdown_that_may_run_is_refused() {
    let pack = |command, text| {
        files(&[
            ("hooks/hooks.json", &*hook_file(command)),
            ("a b.md", text),
            ("c.md", ""),
        ])
    };
    for command in [
        "sh \"${CLAUDE_PLUGIN_ROOT}/a b.md\"",
        "sh \"$CLAUDE_PLUGIN_ROOT\"/not-yet.md; true",
        "cd ${CLAUDE_PLUGIN_ROOT} && sh ./c.md",
        "cat ${CLAUDE_PLUGIN_ROOT}/c.md | sh",
    ] {
        assert!(refusal(pack(command, "")).contains(".md: a command line in hooks/hooks.json"));
    }
    assert!(refusal(pack("true", "#!/bin/sh")).starts_with("a b.md: it starts with `#!`"));
    for command in [
        "cat \"${CLAUDE_PLUGIN_ROOT}/c.md\"",
        "${CLAUDE_PLUGIN_ROOT}/lint c.md",
    ] {
        assert_eq!(names(&load(pack(command, ""))), "hooks");
    }
}

#[test]
fn what_is_not_chosen_is_not_judged() {
    let source = files(&[
        ("rules/a.md", "Text"),
        ("rules/b?.md", "\u{202e}"),
        ("hooks/hooks.json", "{"),
        (".mcp.json", "{"),
        ("settings.json", "{"),
    ]);
    let pack = Pack::load("a", source.clone(), &choosing(&["rules/a", "rulez/*"])).unwrap();
    assert_eq!(names(&pack), "rules/a");
    assert_eq!(pack.unmatched_patterns, ["rulez/*"]);
    assert!(Pack::load("a", source, &choosing(&["mcp/docs"])).is_err());
}

#[test]
fn a_copy_has_the_chosen_items_and_what_their_scripts_need() {
    let source = with(
        paths(
            "LICENSE, CLAUDE.md, docs/Gemini.md, .github/ci.yml, lib/.gitignore, .workban.toml, \
             lib/util.sh, rules/a.md, rules/b.md, skills/c/SKILL.md, skills/c/run, skills/d/SKILL.md",
        ),
        &[
            (
                "hooks/hooks.json",
                &hook_file("${CLAUDE_PLUGIN_ROOT}/skills/c/run"),
            ),
            (
                ".mcp.json",
                &format!(r#"{{"kept": {SERVER}, "skipped": {SERVER}}}"#),
            ),
        ],
    );
    let copied = copy(
        source,
        &choosing(&["!rules/b", "!skills/*", "!mcp/skipped"]),
    )
    .unwrap();
    assert_eq!(
        listed(&copied),
        ".mcp.json, LICENSE, hooks/hooks.json, lib/util.sh, rules/a.md, skills/c/SKILL.md, skills/c/run"
    );
    assert_eq!(names(&load(copied)), "rules/a, skills/c, hooks, mcp/kept");

    let hooks = hook_file("${CLAUDE_PLUGIN_ROOT}/.claude/run");
    let source = with(paths(".claude/run"), &[("hooks/hooks.json", &hooks)]);
    let error = copy(source, &PackConfig::default()).unwrap_err();
    assert!(
        error
            .message
            .starts_with("hooks/hooks.json: it names .claude/run")
    );
}

fn any_pack() -> impl Strategy<Value = Files> {
    let json = |path: &'static str, sample: String| {
        let text = prop_oneof![4 => Just(sample.clone()), 1 => mutations(vec![sample])];
        prop::option::of(text).prop_map(move |text| text.map(|it| (path, it)))
    };
    let manifest =
        r#"{"skills": ["./", "./.agents/skills"], "agents": "./x", "hooks": "./hooks/hooks.json"}"#;
    let texts = vec![
        json(MANIFEST, manifest.to_owned()),
        json(
            "hooks/hooks.json",
            hook_file("\"${CLAUDE_PLUGIN_ROOT}/skills/a/run\" é"),
        ),
        json(
            ".mcp.json",
            format!(r#"{{"a": {SERVER}, "b": {{"url": "u", "env": {{}}}}}}"#),
        ),
        json(
            "settings.json",
            r#"{"permissions": {"allow": ["a"]}}"#.to_owned(),
        ),
        json("SKILL.md", "---\nname: root\n---\n".to_owned()),
        json(
            "rules/a.md",
            "---\npaths: [a, &b c, *b]\n---\nText".to_owned(),
        ),
    ];
    let others = "skills/a/SKILL.md skills/a/run skills/a/in/SKILL.md skills/a/CLAUDE.md \
                  skills/g/b/skill.md skills/g/x .agents/skills/c/SKILL.md rules/agents.md \
                  rules/.claude/b.md agents/a.md x/b.md x/SKILL.md commands/a.md AGENTS.md LICENSE";
    let others: Vec<&str> = others.split(' ').collect();
    let count = 0..others.len();
    (texts, subsequence(others, count)).prop_map(|(texts, others)| {
        let mut all: Vec<(&str, String)> = texts.into_iter().flatten().collect();
        all.extend(others.into_iter().map(|path| (path, "Text".to_owned())));
        files(&all)
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_copy_loads_as_its_source_does(
        source in any_pack(),
        patterns in prop::collection::vec(
            select(&["skills/*", "!skills/a", "!skills/root", "!skills/*", "hooks", "!hooks",
                     "!mcp/a", "rules/*", "!rules/a", "!agents/*", "!permissions"][..]),
            0..3,
        ),
    ) {
        let config = choosing(&patterns);
        let copied = copy(source.clone(), &config);
        if let Ok(pack) = Pack::load("acme", source, &config) {
            let again = Pack::load("acme", copied.unwrap(), &config).unwrap();
            prop_assert_eq!(format!("{:?}", again.items), format!("{:?}", pack.items));
        }
    }
}
