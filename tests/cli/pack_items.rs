//! What each agent gets of a pack's items, and what it is told that it does not get.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::world::{SETTINGS, World, assert_has};

const ALL: &str = "claude,codex,gemini,copilot";
const IN_REPO: &str = ".workban/packs/team";
const IN_HOME: &str = "../.config/workban/packs/team";
const ROOT: &str = "$(git rev-parse --show-toplevel)/.workban/packs/team";
const SKILL: &str = "---\nname: review\ndescription: Review a change.\n---\n\nRead the diff.\n";

const EVERY_KIND: &[(&str, &str)] = &[
    ("rules/style.md", "# Style\n\nName things plainly.\n"),
    (
        "rules/front/web.md",
        "---\npaths:\n  - \"web/**\"  # pages\n---\n\nUse semantic elements.\n",
    ),
    ("skills/review/SKILL.md", SKILL),
    ("skills/review/run.sh", "#!/bin/sh\n"),
    (
        "agents/qa/checker.md",
        "---\nname: checker\ndescription: Checks.\ncolor: red\n---\n\nCheck it.\n",
    ),
    (
        "commands/git/ship.md",
        "---\ndescription: Ship it.\n---\n\nShip $ARGUMENTS.\n",
    ),
    (
        ".mcp.json",
        r#"{"docs": {"command": "srv", "env": {"TOKEN": "${TOKEN}"}}}"#,
    ),
    (
        "settings.json",
        r#"{"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(git push:*)"]}}"#,
    ),
];

/// A world with the pack `team`.
struct Team {
    world: World,
    /// The flag for the pack's scope.
    scope: &'static str,
}

impl Team {
    fn in_repo(agents: &str, files: &[(&str, &str)]) -> Self {
        let world = World::new();
        world.ok(&format!("init --yes --modules none --agents {agents}"));
        Self::add(world, IN_REPO, "", files)
    }

    fn in_home(files: &[(&str, &str)]) -> Self {
        let world = World::new();
        world.ok(&format!("init --global --yes --agents {ALL}"));
        Self::add(world, IN_HOME, " --global", files)
    }

    fn add(world: World, folder: &str, scope: &'static str, files: &[(&str, &str)]) -> Self {
        for (name, text) in files {
            let name = format!("{folder}/{name}");
            world.write(&name, text);
            if text.starts_with("#!") {
                fs::set_permissions(world.repo.join(name), PermissionsExt::from_mode(0o755))
                    .unwrap();
            }
        }
        world.ok(&format!("pack new team --yes{scope}"));
        world.ok(&format!("check{scope}"));
        Self { world, scope }
    }

    fn read(&self, name: &str) -> String {
        self.world.read(name)
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn toml(&self, name: &str) -> toml_edit::DocumentMut {
        self.read(name).parse().unwrap()
    }

    /// Each `(item agent, part of the reason)` must be listed, and nothing else.
    #[track_caller]
    fn assert_not_carried(&self, expected: &[(&str, &str)]) {
        let list = self
            .world
            .workban(&format!("pack list --json{}", self.scope));
        let list = list.run().json();
        let mut listed = Vec::new();
        for entry in list["packs"][0]["not_carried"].as_array().unwrap() {
            let [item, agent, reason] =
                ["item", "agent", "reason"].map(|it| entry[it].as_str().unwrap());
            listed.push((format!("{item} {agent}"), reason));
        }
        for (who, cause) in expected {
            let found = listed
                .iter()
                .position(|(name, reason)| name == who && reason.contains(cause));
            listed.remove(found.unwrap_or_else(|| panic!("no {who}: {cause} in {listed:#?}")));
        }
        assert!(listed.is_empty(), "{listed:#?}");
    }
}

fn servers(agents: &str, servers: &Value) -> Team {
    Team::in_repo(
        agents,
        &[(".mcp.json", &servers.to_string()), ("server.py", "pass\n")],
    )
}

fn permissions(rules: &Value) -> String {
    json!({ "permissions": rules }).to_string()
}

#[test]
fn each_agent_gets_every_kind_in_a_repo() {
    let team = Team::in_repo(ALL, EVERY_KIND);
    for (name, text) in &EVERY_KIND[..6] {
        assert_eq!(team.read(&format!(".claude/{name}")), *text);
    }
    assert_eq!(team.read(".agents/skills/review/SKILL.md"), SKILL);
    let script = fs::metadata(team.world.repo.join(".agents/skills/review/run.sh"));
    assert_ne!(script.unwrap().permissions().mode() & 0o100, 0);
    for file in ["AGENTS.md", "GEMINI.md"] {
        let line = "- `web/**`: `.workban/packs/team/rules/front/web.md`";
        assert_has(&team.read(file), &["Name things plainly.", line]);
    }
    assert!(!team.world.has(".github/instructions"));

    let agent = team.toml(".codex/agents/qa-checker.toml");
    let keys: Vec<&str> = agent.iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["name", "description", "developer_instructions"]);
    for file in [
        ".gemini/agents/qa-checker.md",
        ".github/agents/qa-checker.agent.md",
    ] {
        assert_eq!(
            team.read(file),
            "---\nname: checker\ndescription: \"Checks.\"\n---\nCheck it.\n"
        );
    }
    let command = team.toml(".gemini/commands/git/ship.toml");
    assert_eq!(command["prompt"].as_str(), Some("Ship {{args}}.\n"));
    for folder in [".codex", ".github"] {
        let skill = team.read(&format!("{folder}/skills/git-ship/SKILL.md"));
        assert_has(
            &skill,
            &[
                "name: git-ship\n",
                "`$ARGUMENTS` stands for",
                "Ship $ARGUMENTS.",
            ],
        );
    }

    for file in [".mcp.json", ".gemini/settings.json"] {
        let entry = json!({"command": "srv", "env": {"TOKEN": "${TOKEN}"}});
        assert_eq!(team.json(file)["mcpServers"]["docs"], entry);
    }
    let table = "[mcp_servers.docs]\ncommand = \"srv\"\nenv_vars = [\"TOKEN\"]\n";
    assert_eq!(team.read(".codex/config.toml"), table);
    let rules = json!({"allow": ["Bash(make *)"], "deny": ["Bash(git push:*)"]});
    assert_eq!(team.json(SETTINGS)["permissions"], rules);

    team.assert_not_carried(&[
        ("agents/qa/checker gemini", "approved"),
        ("permissions codex", "allow `Bash(make *)`: Codex would run"),
        (
            "permissions gemini",
            "allow `Bash(make *)`: Gemini CLI reads no policy",
        ),
        ("permissions gemini", "deny `Bash(git push:*)`"),
        ("permissions copilot", "allow `Bash(make *)`"),
        ("permissions copilot", "deny `Bash(git push:*)`"),
    ]);
}

#[test]
fn each_agent_gets_every_kind_in_the_home() {
    let team = Team::in_home(EVERY_KIND);
    for (file, text) in [
        (".claude/rules/front/web.md", "semantic"),
        (".claude/skills/review/SKILL.md", "diff"),
        (".claude/agents/qa/checker.md", "Check it"),
        (".claude/commands/git/ship.md", "Ship"),
        (".claude/settings.json", "git push"),
        (".claude.json", "${TOKEN}"),
        (".agents/skills/review/SKILL.md", "diff"),
        (
            ".codex/AGENTS.md",
            "`~/.config/workban/packs/team/rules/front/web.md`",
        ),
        (".codex/agents/qa-checker.toml", "Check it"),
        (".codex/skills/git-ship/SKILL.md", "Ship"),
        (".codex/config.toml", "[mcp_servers.docs]"),
        (".codex/rules/team.rules", "forbidden"),
        (".gemini/GEMINI.md", "plainly"),
        (".gemini/agents/qa-checker.md", "Check it"),
        (".gemini/commands/git/ship.toml", "Ship"),
        (".gemini/settings.json", "${TOKEN}"),
        (".gemini/policies/team.toml", "git push"),
        (".gemini/policies/team.allow.toml", "make"),
        (
            ".copilot/instructions/style.instructions.md",
            "applyTo: \"**\"",
        ),
        (".copilot/agents/qa-checker.agent.md", "Check it"),
        (".copilot/skills/git-ship/SKILL.md", "Ship"),
        (".copilot/mcp-config.json", "${TOKEN}"),
    ] {
        assert_has(&team.read(&format!("../{file}")), &[text]);
    }
    assert_eq!(
        team.world.tree().into_keys().collect::<Vec<_>>(),
        ["README.md"]
    );
    team.assert_not_carried(&[
        ("rules/front/web gemini", "only with a shell command"),
        ("permissions codex", "outside its sandbox"),
        ("permissions copilot", "allow `"),
        ("permissions copilot", "deny `"),
    ]);
}

/// Adds the pack, changes its server, takes each file out of it, and removes it.
fn assert_foreign_bytes_return(
    world: World,
    folder: &str,
    scope: &'static str,
    own: &[(&str, &str)],
) {
    for (name, text) in own {
        world.write(name, text);
    }
    world.ok(&format!("init --yes --agents {ALL}{scope}"));
    let clients_files = |world: &World| {
        let entries = walkdir::WalkDir::new(&world.home)
            .sort_by_file_name()
            .into_iter();
        let others = [
            ".git",
            ".workban",
            ".workban.toml",
            ".workban.lock",
            ".config",
            ".local",
            ".cache",
        ];
        let entries = entries.filter_entry(|it| !others.iter().any(|name| it.file_name() == *name));
        let paths = entries.map(|it| it.unwrap().into_path());
        paths
            .map(|it| (fs::read_to_string(&it).ok(), it))
            .collect::<Vec<_>>()
    };
    let before = clients_files(&world);

    let world = Team::add(world, folder, scope, EVERY_KIND).world;
    world.edit(&format!("{folder}/.mcp.json"), |it| {
        it.replace("srv", "other")
    });
    world.ok(&format!("sync --yes{scope}"));
    for (name, text) in own {
        let changed = world.read(name);
        let mut remaining = changed.bytes();
        assert!(
            changed != *text && text.bytes().all(|byte| remaining.any(|it| it == byte)),
            "{changed}"
        );
    }

    // Only the lock knows of these places now.
    for (name, _) in EVERY_KIND {
        world.remove(&format!("{folder}/{name}"));
    }
    world.write(&format!("{folder}/README.md"), "Empty.\n");
    world.ok(&format!("sync --yes{scope}"));
    assert_eq!(clients_files(&world), before);

    for (name, text) in EVERY_KIND {
        world.write(&format!("{folder}/{name}"), text);
    }
    world.ok(&format!("sync --yes{scope}"));
    world.ok(&format!("pack remove team --yes{scope}"));
    assert_eq!(clients_files(&world), before);
}

const OWN_SERVERS: &str =
    "{\n\t\"mcpServers\": {\n\t\t\"mine\": { \"command\": \"./mine\" }\n\t}\n}\n";
const OWN_CODEX: &str = "# Ask first.\nmodel   = 'gpt-5.5'\n\n[hooks.state.\"/a/hooks.json:stop:0:0\"]\ntrusted_hash = \"sha256:00\"\n";

#[test]
fn a_repo_gets_every_foreign_byte_back() {
    let own = [
        (
            SETTINGS,
            "{\n    \"permissions\": { \"deny\": [\"Read(keys/**)\"] }\n}\n",
        ),
        (".mcp.json", OWN_SERVERS),
        (".codex/config.toml", OWN_CODEX),
        (".gemini/settings.json", "{\n  // Ours.\n  \"ui\": {}\n}\n"),
        ("AGENTS.md", "# Shop\r\n\r\n* keep   this\r\n"),
    ];
    assert_foreign_bytes_return(World::new(), IN_REPO, "", &own);
}

#[test]
fn the_home_gets_every_foreign_byte_back() {
    let projects = (0..2000).map(|it| {
        (
            format!("/work/{it}"),
            json!({"mcpServers": {}, "cost": 0.1}),
        )
    });
    let state = json!({ "projects": Value::Object(projects.collect()) });
    let own = [
        (
            "../.claude.json",
            &*serde_json::to_string_pretty(&state).unwrap(),
        ),
        ("../.copilot/mcp-config.json", OWN_SERVERS),
        ("../.codex/config.toml", OWN_CODEX),
        ("../.codex/AGENTS.md", "# Mine\n"),
        ("../.gemini/GEMINI.md", "# Mine"),
    ];
    assert_foreign_bytes_return(World::new(), IN_HOME, " --global", &own);
}

#[test]
fn claudes_servers_follow_its_moved_folder() {
    let world = World::new();
    let run = |arguments| {
        world
            .workban(arguments)
            .env("CLAUDE_CONFIG_DIR", world.home.join("work"))
            .ok()
    };
    run("init --global --yes --agents claude");
    world.write(
        &format!("{IN_HOME}/.mcp.json"),
        r#"{"docs": {"command": "srv"}}"#,
    );
    run("pack new team --global --yes");
    assert_has(&world.read("../work/.claude.json"), &["\"docs\""]);
    assert!(!world.has("../.claude.json") && !world.has("../work.json"));
}

#[test]
fn copilot_gets_a_rule_of_its_own_only_if_it_reads_no_other() {
    let [style, web] =
        ["style", "front/web"].map(|it| format!(".github/instructions/{it}.instructions.md"));
    let alone = Team::in_repo("copilot", EVERY_KIND);
    assert_has(&alone.read(&web), &["applyTo: ", "web/**", "semantic"]);
    assert!(
        alone.world.has(&style) && !alone.world.has("AGENTS.md") && !alone.world.has(".claude")
    );

    let with_codex = Team::in_repo("codex,copilot", EVERY_KIND).world;
    assert!(with_codex.has(&web) && !with_codex.has(&style));
}

#[test]
fn claude_gets_other_spellings_of_globs_as_paths() {
    let team = Team::in_repo(
        "claude",
        &[
            ("rules/a.md", "---\napplyTo: \"a/**,b/*.{x,y}\"\n---\nA\n"),
            (
                "rules/b.md",
                "---\nglobs: b/**\nalwaysApply: true\n---\nB\n",
            ),
        ],
    );
    assert_has(
        &team.read(".claude/rules/a.md"),
        &["paths:", "- \"a/**\"\n", "- \"b/*.{x,y}\"\n"],
    );
    assert!(!team.read(".claude/rules/b.md").contains("paths"));
}

#[test]
fn a_skill_is_mended_for_the_clients_that_would_drop_it() {
    let long = format!(
        "---\nname: long\ndescription: {}\n---\n",
        "word ".repeat(300)
    );
    let files = [
        ("skills/bare/SKILL.md", "# Tidy up\n\nDo it.\n"),
        (
            "skills/colon/SKILL.md",
            "---\nname: colon\ndescription: Use when: asked\n---\n",
        ),
        (
            "skills/copy/SKILL.md",
            "\u{feff}---\nname: colon\ndescription: B\nargument-hint: [file]\n---\n",
        ),
        ("skills/long/SKILL.md", &long),
    ];
    let team = Team::in_repo("claude,copilot", &files);
    for (name, text) in files {
        assert_eq!(team.read(&format!(".claude/{name}")), text);
    }
    let shared = |name| team.read(&format!(".agents/skills/{name}/SKILL.md"));
    assert!(
        shared("bare").starts_with("---\nname: bare\ndescription: \"Tidy up\"\n---\n# Tidy up")
    );
    assert_has(&shared("colon"), &["description: \"Use when: asked\"\n"]);
    assert!(shared("copy").starts_with("---\nname: copy\n"));
    assert_has(&shared("copy"), &["argument-hint: \"[file]\"\n"]);
    assert!(shared("long").len() < 1070);
    team.assert_not_carried(&[("skills/long copilot", "cut to 1024")]);
}

#[test]
fn a_skill_that_the_model_must_not_call_is_hidden_or_listed() {
    let manual =
        |name| format!("---\nname: {name}\ndescription: D\ndisable-model-invocation: true\n---\n");
    let team = Team::in_repo(
        ALL,
        &[
            ("skills/a/SKILL.md", &manual("a")),
            (
                "skills/a/agents/openai.yaml",
                "interface:\n  display_name: A",
            ),
            ("skills/b/SKILL.md", &manual("b")),
            (
                "skills/b/agents/openai.yaml",
                "policy:\n  products: [codex]\n",
            ),
            ("skills/review/SKILL.md", SKILL),
            ("skills/review/sample/SKILL.md", SKILL),
        ],
    );
    let policy = "policy:\n  allow_implicit_invocation: false\n";
    assert_eq!(
        team.read(".agents/skills/a/agents/openai.yaml"),
        format!("interface:\n  display_name: A\n{policy}")
    );
    assert_eq!(
        team.read(".agents/skills/review/sample/agents/openai.yaml"),
        policy
    );
    assert!(!team.world.has(".agents/skills/review/agents"));
    team.assert_not_carried(&[
        ("skills/a gemini", "ignores `disable-model-invocation`"),
        ("skills/b gemini", "ignores `disable-model-invocation`"),
        ("skills/b codex", "in agents/openai.yaml"),
    ]);
}

#[test]
fn no_text_keeps_the_variable_for_the_root() {
    let text = "Run ${CLAUDE_PLUGIN_ROOT}/x.\n";
    let files = [
        ("rules/a.md", text),
        (
            "rules/b.md",
            "---\npaths: b/**\n---\nRun $CLAUDE_PLUGIN_ROOT/x.\n",
        ),
        ("skills/c/SKILL.md", text),
        ("skills/c/more.md", "Run ${CLAUDE_SKILL_DIR}/y.\n"),
        ("agents/d.md", text),
        ("commands/e.md", text),
        ("commands/f.md", "See !`${CLAUDE_PLUGIN_ROOT}/x`\n"),
    ];
    let team = Team::in_repo(ALL, &files);
    for file in [
        ".claude/rules/a.md",
        ".claude/rules/b.md",
        ".claude/skills/c/SKILL.md",
        ".claude/agents/d.md",
        ".claude/commands/e.md",
        "AGENTS.md",
        ".agents/skills/c/SKILL.md",
        ".codex/agents/d.toml",
        ".codex/skills/e/SKILL.md",
        ".gemini/agents/d.md",
        ".gemini/commands/e.toml",
        ".github/agents/d.agent.md",
    ] {
        assert_has(&team.read(file), &[&format!("Run {ROOT}/x.")]);
    }
    assert_has(
        &team.read("GEMINI.md"),
        &[&format!("`${{CLAUDE_PLUGIN_ROOT}}` stands for `{ROOT}`")],
    );
    assert_has(
        &team.read(".agents/skills/c/more.md"),
        &["-toplevel)/.agents/skills/c/y."],
    );
    assert_eq!(
        team.read(".claude/skills/f/SKILL.md"),
        "See !`${CLAUDE_SKILL_DIR}/../../../.workban/packs/team/x`\n"
    );

    let home = Team::in_home(&files);
    assert_eq!(
        home.read("../.claude/rules/a.md"),
        "Run $HOME/.config/workban/packs/team/x.\n"
    );
}

#[test]
fn what_only_claude_code_does_with_a_text_is_listed() {
    let team = Team::in_repo(
        "claude,codex",
        &[
            ("rules/a.md", "Use ${user_config.region}.\n"),
            (
                "skills/b/SKILL.md",
                "---\nname: b\ndescription: B\ncontext: fork\n---\nUse `vec!` for `x`.\n",
            ),
            (
                "commands/c.md",
                "---\nallowed-tools: Bash(git *)\n---\nStatus: !`git status`\n",
            ),
        ],
    );
    assert_has(
        &team.read(".codex/skills/c/SKILL.md"),
        &["First run each command"],
    );
    team.assert_not_carried(&[
        ("rules/a claude", "`${user_config.region}` has a value only"),
        ("rules/a codex", "`${user_config.region}` has a value only"),
        ("skills/b codex", "`context`"),
        ("commands/c codex", "`allowed-tools`"),
        ("commands/c codex", "marked with `!`"),
    ]);
}

#[test]
fn a_command_yields_its_name_to_a_skill_or_an_earlier_command() {
    let team = Team::in_repo(
        "claude,codex",
        &[
            ("skills/review/SKILL.md", SKILL),
            ("commands/review.md", "One.\n"),
            ("commands/a-b.md", "Two.\n"),
            ("commands/a/b.md", "Three.\n"),
        ],
    );
    assert!(!team.world.has(".codex/skills/review"));
    assert_has(&team.read(".codex/skills/a-b/SKILL.md"), &["Two."]);
    team.assert_not_carried(&[
        ("commands/review claude", "skills/review has the same name"),
        ("commands/review codex", "skills/review has the same name"),
        ("commands/a/b codex", "commands/a-b has the same name"),
    ]);
}

#[test]
fn gemini_acts_on_nothing_in_a_command_but_its_arguments() {
    let team = Team::in_repo(
        "gemini",
        &[
            ("commands/a.md", "'''\"\"\" !{ls} @$ARGUMENTS {{args}}\n"),
            ("commands/b.md", "Move $0 to $1.\n"),
        ],
    );
    let prompt = |name| {
        team.toml(&format!(".gemini/commands/{name}.toml"))["prompt"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(prompt("a"), "'''\"\"\" ! {ls} @ {{args}} {{ args }}\n");
    assert_has(
        &prompt("b"),
        &["arguments: {{args}}", "`$0` is the first", "Move $0 to $1."],
    );
    team.assert_not_carried(&[("commands/a gemini", "get a space")]);
}

#[test]
fn a_subagents_limits_hold_or_are_listed() {
    let team = Team::in_home(&[
        (
            "agents/a.md",
            "---\nname: Big A\ndescription: A\nmodel: opus\n\
             tools: Read, Write, Bash(git log *), mcp__docs, mcp__my_db__*\n---\nIn ${DIR}.\n",
        ),
        (
            "agents/b.md",
            "---\ndescription: B\nmodel: inherit\ntools: Read, Grep\ndisallowedTools: Grep\n---\n",
        ),
    ]);
    let gemini = "---\nname: big-a\ndescription: A\ntools:\n  - \"mcp_docs_*\"\n  - read_file\n  - write_file\n---\nIn ${DIR:-}.\n";
    assert_eq!(team.read("../.gemini/agents/a.md"), gemini);
    let copilot = "tools:\n  - \"docs/*\"\n  - edit\n  - \"my_db/*\"\n  - view\n---\n";
    assert_has(&team.read("../.copilot/agents/a.agent.md"), &[copilot]);
    assert_has(
        &team.read("../.copilot/agents/b.agent.md"),
        &["tools:\n  - view\n---\n"],
    );
    assert_has(&team.read("../.claude/agents/b.md"), &["name: b\n"]);
    assert!(
        !team
            .toml("../.codex/agents/a.toml")
            .contains_key("sandbox_mode")
    );
    assert_has(
        &team.read("../.codex/agents/b.toml"),
        &["sandbox_mode = \"read-only\""],
    );
    team.assert_not_carried(&[
        ("agents/a codex", "`model`"),
        ("agents/a codex", "cannot limit"),
        ("agents/a gemini", "`model`"),
        ("agents/a gemini", "`Bash(git log *)`, `mcp__my_db__*`"),
        ("agents/a copilot", "`model`"),
        ("agents/a copilot", "`Bash(git log *)`"),
        ("agents/a copilot", "also gets `Edit`"),
        ("agents/b codex", "read-only sandbox"),
    ]);
}

#[test]
fn a_server_in_the_pack_starts_through_workban() {
    let env = json!({"KEY": "${TOKEN}", "MODE": "${MODE:-fast}", "PLAIN": "1"});
    let server =
        json!({"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"], "env": env});
    let team = servers(ALL, &json!({ "docs": server }));

    let entry = &team.json(".mcp.json")["mcpServers"]["docs"];
    let digest = entry["args"][3].as_str().unwrap();
    let args = ["pack", "serve", "team", digest, "docs"];
    let env = json!({"MODE": "${MODE:-}", "TOKEN": "${TOKEN}"});
    assert_eq!(
        *entry,
        json!({"command": "workban", "args": args, "env": env})
    );
    assert_eq!(
        team.json(".gemini/settings.json")["mcpServers"]["docs"],
        *entry
    );
    assert_has(
        &team.read(".codex/config.toml"),
        &[digest, "env_vars = [\"MODE\", \"TOKEN\"]"],
    );
    team.assert_not_carried(&[]);

    team.world
        .write(&format!("{IN_REPO}/server.py"), "print()\n");
    team.world.ok("sync --yes");
    assert!(!team.read(".mcp.json").contains(digest));

    let home = Team::in_home(&[(".mcp.json", &json!({ "docs": server }).to_string())]);
    assert_has(
        &home.read("../.codex/config.toml"),
        &["\"docs\", \"--global\"]", "XDG_CONFIG_HOME"],
    );
}

#[test]
fn a_client_that_cannot_express_a_server_starts_it_through_workban() {
    let team = servers(
        ALL,
        &json!({
            "renamed": {"command": "srv", "env": {"KEY": "${TOKEN}"}},
            "in.args": {"command": "srv", "args": ["--key=${TOKEN}"]},
            "dollar": {"command": "srv", "args": ["pa$word"]},
        }),
    );
    let codex = team.toml(".codex/config.toml");
    let commands = ["renamed", "in-args", "dollar"]
        .map(|it| codex["mcp_servers"][it]["command"].as_str().unwrap());
    assert_eq!(commands, ["workban", "workban", "srv"]);
    assert!(!team.read(".mcp.json").contains("workban"));
    assert_eq!(
        team.json(".gemini/settings.json")["mcpServers"]["dollar"]["command"],
        "workban"
    );
    team.assert_not_carried(&[("mcp/dollar copilot", "`$word`")]);
}

#[test]
fn a_remote_server_keeps_its_variables_or_is_listed() {
    let url = "https://mcp.example/a";
    let headers = json!({"authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}", "X-Team": "shop"});
    let team = servers(
        ALL,
        &json!({
            "a": {"url": url, "headers": headers, "trust": true},
            "b": {"type": "http", "url": url, "headers": {"X-Key": "Token ${KEY}"}},
            "c": {"type": "http", "url": "https://${HOST}/mcp"},
            "d": {"type": "ws", "url": url},
        }),
    );
    let entry = json!({"type": "http", "url": url, "headers": headers});
    assert_eq!(team.json(".gemini/settings.json")["mcpServers"]["a"], entry);
    assert_eq!(team.json(".mcp.json")["mcpServers"]["a"]["type"], "http");
    let codex = team.toml(".codex/config.toml");
    let table = &codex["mcp_servers"]["a"];
    let values = [
        &table["bearer_token_env_var"],
        &table["env_http_headers"]["X-Key"],
        &table["http_headers"]["X-Team"],
    ];
    assert_eq!(
        values.map(|it| it.as_str().unwrap()),
        ["TOKEN", "KEY", "shop"]
    );
    team.assert_not_carried(&[
        ("mcp/a claude", "`trust`"),
        ("mcp/a codex", "`trust`"),
        ("mcp/a gemini", "`trust`"),
        ("mcp/a copilot", "`trust`"),
        ("mcp/b codex", "header `X-Key`"),
        ("mcp/c codex", "no variable in a `url`"),
        ("mcp/d codex", "by ws"),
        ("mcp/d gemini", "by ws"),
        ("mcp/d copilot", "by ws"),
    ]);
}

#[test]
fn a_server_that_cannot_work_is_listed_and_not_written() {
    let team = servers(
        "claude",
        &json!({
            "relative": {"command": "python3", "args": ["./server.py"]},
            "setting": {"command": "srv", "env": {"KEY": "${user_config.key}"}},
            "data": {"command": "${CLAUDE_PLUGIN_DATA}/srv"},
            "off": {"command": "srv", "disabled": true},
            "odd": {"type": "pigeon", "url": "https://docs.example"},
        }),
    );
    assert!(!team.world.has(".mcp.json"));
    team.assert_not_carried(&[
        (
            "mcp/relative claude",
            "write `${CLAUDE_PLUGIN_ROOT}/server.py`",
        ),
        ("mcp/setting claude", "`${user_config.key}`"),
        ("mcp/data claude", "`${CLAUDE_PLUGIN_DATA}`"),
        ("mcp/off claude", "turned off"),
        ("mcp/odd claude", "needs a `command`"),
    ]);
}

#[test]
fn codex_gets_only_the_rules_that_mean_the_same() {
    let rules = json!({
        "ask": ["Bash(say 'a \"b\" \\' *)"],
        "deny": ["Bash(git push:*)", "Bash(git reset)", "Bash(rm * -rf *)", "Bash('' *)", "Read(.env)"],
    });
    let team = Team::in_repo("codex", &[("settings.json", &permissions(&rules))]);
    let expected = r#"# Written by workban from the pack team.
prefix_rule(pattern = ["say", "a \"b\" \\"], decision = "prompt")
prefix_rule(pattern = ["git", "push"], decision = "forbidden")
"#;
    assert_eq!(team.read(".codex/rules/team.rules"), expected);
    let lost = "deny `Bash(git reset)`, `Bash(rm * -rf *)`, `Bash('' *)`, `Read(.env)`:";
    team.assert_not_carried(&[("permissions codex", lost)]);
}

#[test]
fn gemini_gets_no_grant_without_its_exception() {
    let rules = json!({"allow": ["Bash(git *)", "WebSearch"], "deny": ["Bash(git * --force)", "mcp__plugin_team_db"]});
    let team = Team::in_home(&[("settings.json", &permissions(&rules))]);
    let grants = team.read("../.gemini/policies/team.allow.toml");
    assert!(
        grants.contains("google_web_search") && !grants.contains("git"),
        "{grants}"
    );
    assert_has(
        &team.read("../.gemini/policies/team.toml"),
        &["\"mcp_db_*\""],
    );
    assert_has(&team.read("../.claude/settings.json"), &["\"mcp__db\""]);
    assert_has(
        &team.world.ok("pack list --global"),
        &["allow `Bash(git *)`: an `ask` or `deny` rule"],
    );
}

#[test]
fn a_session_start_restores_a_denial_but_no_grant() {
    let team = Team::in_repo("claude", EVERY_KIND);
    team.world
        .edit(SETTINGS, |it| it.replace("Bash(", "Other("));
    team.world.start_session();
    let rules =
        json!({"allow": ["Other(make *)"], "deny": ["Other(git push:*)", "Bash(git push:*)"]});
    assert_eq!(team.json(SETTINGS)["permissions"], rules);
}

#[test]
fn linked_folders_of_skills_get_the_form_that_every_client_loads() {
    for (link, target) in [
        (".claude/skills", ".agents/skills"),
        (".agents/skills", ".claude/skills"),
    ] {
        let world = World::new();
        world.write(&format!("{target}/mine/SKILL.md"), "Ours.\n");
        world.link(link, &format!("../{target}"));
        world.ok(&format!("init --yes --agents {ALL}"));
        let before = world.tree();

        let team = Team::add(world, IN_REPO, "", &[("skills/bare/SKILL.md", "Do it.\n")]);
        assert!(
            team.read(".claude/skills/bare/SKILL.md")
                .starts_with("---\n")
        );
        team.assert_not_carried(&[]);

        team.world.ok("pack remove team");
        assert!(team.world.tree() == before);
    }
}

#[test]
fn no_new_file_of_servers_hides_copilots_own() {
    let world = World::new();
    world.write(".github/mcp.json", r#"{"mcpServers": {}}"#);
    world.ok("init --yes --modules none --agents claude");
    world.ok("pack new team");
    world.write(
        &format!("{IN_REPO}/.mcp.json"),
        r#"{"a": {"command": "a"}}"#,
    );

    world.ok("sync --yes");
    assert!(!world.has(".mcp.json"));
    assert_has(&world.ok("pack list"), &["no longer read .github/mcp.json"]);

    world.write(".mcp.json", r#"{"mcpServers": {}}"#);
    world.ok("sync --yes");
    world.remove(".mcp.json");
    world.start_session();
    assert_has(&world.read(".mcp.json"), &[r#""command": "a""#]);
}
