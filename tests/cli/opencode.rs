//! OpenCode's files, and the payloads that its plugin sends.

use serde_json::{Value, json};

use crate::packs::write_files;
use crate::world::{Call, World, assert_has, eventually};

const PLUGIN: &str = ".opencode/plugins/workban.js";
const HOOKS: &str = ".opencode/workban/hooks.json";
const LEAVE: &str = ".opencode/workban/permissions/workban.allow.json";

fn set_up() -> World {
    let world = World::new();
    world.ok("init --agents opencode");
    world
}

/// The client writes this file when it first runs.
fn in_use() -> World {
    let world = set_up();
    world.write("../.config/opencode/.gitignore", "node_modules\n");
    world
}

fn with_pack(files: &[(&str, &[u8])]) -> World {
    let world = set_up();
    write_files(&world, ".workban/packs/team", files);
    world.ok("pack new team --yes");
    world
}

fn hook(world: &World, name: &str, event: &str, fields: &Value) -> Call {
    let mut payload = json!({"session_id": "s1", "hook_event_name": event, "cwd": world.repo});
    for (key, value) in fields.as_object().unwrap() {
        payload[key] = value.clone();
    }
    let call = world.workban(&format!("hook {name} --agent opencode"));
    call.stdin(payload.to_string())
}

/// The reason of the deny, or an empty text.
fn denial(world: &World, tool: &str, input: &Value) -> String {
    let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": "c1"});
    let output = hook(world, "guard", "PreToolUse", &call).ok();
    let answer: Value = serde_json::from_str(&output).unwrap_or_default();
    answer["deny"].as_str().unwrap_or_default().to_owned()
}

fn start_task(world: &World) {
    let start = world.workban("task create Cart --start --agent opencode");
    start.env("WORKBAN_OPENCODE_SESSION", "s1").ok();
}

/// What `hook config` makes of the user's `permission`, without white space and quotes.
fn config(world: &World, folder: &str, permission: &str) -> String {
    let folder = json!(world.repo.join(folder));
    let payload = format!(r#"{{"folder": {folder}, "permission": {permission}}}"#);
    let call = world.workban("hook config --agent opencode");
    call.stdin(payload).ok().replace([' ', '\n', '"'], "")
}

#[test]
fn every_writing_tool_needs_a_task() {
    let world = set_up();
    world.write("src/cart.py", "");
    let calls = [
        ("write", json!({"filePath": "a.txt"})),
        ("edit", json!({"filePath": world.repo.join("a.txt")})),
        ("apply_patch", json!({"patchText": "*** Add File: a.txt\n"})),
        (
            "bash",
            json!({"command": "touch ../a.txt", "workdir": "src"}),
        ),
        ("my_files_write_file", json!({"path": "a.txt"})),
    ];
    for (tool, input) in &calls {
        let reason = denial(&world, tool, input);
        assert_has(&reason, &["a.txt", "--start --agent opencode`"]);
    }
    for (tool, input) in [
        ("bash", json!({"command": "touch a.txt", "workdir": ".."})),
        ("my_files_read_file", json!({"path": "a.txt"})),
        ("write", json!({"filePath": ".opencode/plans/cart.md"})),
    ] {
        assert_eq!(denial(&world, tool, &input), "", "{input}");
    }

    start_task(&world);
    for (tool, input) in &calls {
        assert_eq!(denial(&world, tool, input), "");
    }
}

#[test]
fn what_turns_the_guard_off_needs_a_task() {
    let world = set_up();
    world.link(".opencode/plans", "plugins");
    let through_plans = ".opencode/plans/workban.js";
    for file in [PLUGIN, HOOKS, LEAVE, "opencode.json", through_plans] {
        assert_ne!(denial(&world, "write", &json!({"filePath": file})), "");
    }
}

#[test]
fn a_response_counts_once_and_a_copied_one_never() {
    let world = set_up();
    start_task(&world);
    hook(&world, "state", "UserPromptSubmit", &json!({})).ok();

    let now = jiff::Timestamp::now().as_millisecond();
    let tokens =
        json!({"input": 60, "output": 5, "reasoning": 2, "cache": {"read": 40, "write": 3}});
    for (id, created) in [("m1", now), ("m2", now), ("m1", now), ("copy", now - 1)] {
        let time = json!({ "created": created });
        let response = json!({"id": id, "modelID": "m", "time": time, "tokens": tokens});
        let fields = json!({"session_created": now, "response": response});
        hook(&world, "usage", "Response", &fields).ok();
    }
    hook(&world, "usage", "Stop", &json!({})).ok();

    let total = json!({"input": 120, "output": 14, "cache_read": 80, "cache_write": 6});
    eventually(|| world.show(1)["tokens"].clone(), &total);
}

#[test]
fn each_event_gives_its_state() {
    let world = set_up();
    start_task(&world);
    for (name, event, error, state) in [
        ("state", "UserPromptSubmit", None, "working"),
        ("state", "PermissionRequest", None, "needs-approval"),
        ("state", "PermissionReply", None, "working"),
        ("state", "StopFailure", Some("APIError"), "aborted"),
        (
            "state",
            "StopFailure",
            Some("MessageAbortedError"),
            "waiting",
        ),
        ("usage", "SessionEnd", None, "ended"),
    ] {
        hook(&world, name, event, &json!({ "error": error })).ok();
        eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
    }
}

#[test]
fn a_module_that_is_off_leaves_nothing() {
    let world = set_up();
    world.ok("init --modules tasks,reporting");
    assert!(!world.read(HOOKS).contains("hook guard") && world.has(LEAVE));

    world.ok("init --modules none");
    let hooks: Value = serde_json::from_str(&world.read(HOOKS)).unwrap();
    let events: Vec<&String> = hooks["hooks"].as_object().unwrap().keys().collect();
    assert_eq!(events, ["Config", "SessionStart"]);
    assert!(world.has(PLUGIN) && !world.has(LEAVE) && !world.has("AGENTS.md"));

    world.ok("uninstall --yes");
    assert!(!world.has(".opencode"));
}

#[test]
fn doctor_names_what_keeps_the_guard_from_running() {
    let world = in_use();
    assert_has(&world.doctor("opencode-guard"), &["ok: ", HOOKS]);

    let verdict_with = |variable: &str| {
        let doctor = world.workban("doctor --json").env(variable, "1");
        doctor.run().check("opencode-guard")
    };
    for variable in ["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"] {
        assert_has(&verdict_with(variable), &["fail: ", variable]);
    }
    for (file, from, to, cause) in [
        (PLUGIN, "throw new", "new", "not this release's plugin"),
        (
            HOOKS,
            "write|edit|apply_patch|(?!(?:",
            "edit|apply_patch|(?!(?:write|",
            "does not cover write",
        ),
        (HOOKS, ": 10", ": 0", "no time to answer"),
    ] {
        world.edit(file, |text| text.replace(from, to));
        assert_has(&world.doctor("opencode-guard"), &["fail: ", cause]);
        assert_eq!(world.drift().len(), 1);
        world.ok("sync");
    }
    world.remove(PLUGIN);
    assert_has(&world.doctor("opencode-guard"), &["fail: ", "is missing"]);

    world.ok("init --global --yes --agents opencode");
    let verdict = verdict_with("OPENCODE_DISABLE_PROJECT_CONFIG");
    assert_has(&verdict, &["ok: ", "~/.config/opencode/workban/hooks.json"]);
}

#[test]
fn doctor_says_that_permissions_need_the_plugin() {
    for part in ["opencode-plugin", "opencode-hooks"] {
        let world = in_use();
        world.ok(&format!("uninstall --yes --part {part}"));
        assert_has(&world.doctor("opencode-config"), &["fail: "]);
    }
}

#[test]
fn doctor_warns_if_the_agent_may_not_start_a_task() {
    let world = in_use();
    let is_warned = || {
        world
            .workban("doctor --json")
            .run()
            .json()
            .to_string()
            .contains("cannot start a task")
    };
    for (permission, is_denied) in [
        (r#"{"bash": "deny"}"#, true),
        (r#""deny""#, true),
        (r#"{"bash": {"workban *": "deny"}}"#, true),
        (r#"{"bash": {"*": "deny", "ls *": "allow"}}"#, false),
        (r#"{"bash": "ask"}"#, false),
    ] {
        let settings = format!("// Mine.\n{{\"permission\": {permission}}}");
        world.write("../.config/opencode/opencode.jsonc", settings);
        assert_eq!(is_warned(), is_denied, "{permission}");
    }

    let denial = r#"{"permissions": {"deny": ["Bash"]}}"#;
    world.write(".workban/packs/team/settings.json", denial);
    world.ok("pack new team --yes");
    assert!(is_warned());
}

#[test]
fn the_users_files_follow_xdg_config_home() {
    let world = World::new();
    let init = world.workban("init --global --yes --agents opencode");
    init.env("XDG_CONFIG_HOME", world.home.join("moved")).ok();
    assert!(world.has("../moved/opencode/plugins/workban.js"));
    assert!(world.has("../.agents/skills/workban") && !world.has("../.config/opencode"));
}

#[test]
fn the_leave_keeps_the_users_rules() {
    let world = set_up();
    for (users, merged) in [
        ("null", "bash:{workbantask*:allow}"),
        (r#"{"bash": "ask"}"#, "bash:{*:ask,workbantask*:allow}"),
        (r#"{"*": "ask"}"#, "*:ask,bash:{*:ask,workbantask*:allow}"),
        (r#"{"bash": "deny"}"#, "bash:{*:deny}"),
        (
            r#"{"bash": {"*": "deny", "ls *": "allow", "workban task move *": "ask"}}"#,
            "bash:{*:deny,workbantask*:allow,ls*:allow,workbantaskmove*:ask}",
        ),
    ] {
        let found = config(&world, ".opencode/workban", users);
        assert_eq!(found, format!("{{config:{{permission:{{{merged}}}}}}}"));
    }
}

#[test]
fn a_packs_permissions_lift_no_rule_of_the_user() {
    let permissions = br#"{"permissions": {
        "allow": ["Bash(git *)", "mcp__docs", "Read(src/**)"],
        "ask": ["Bash(git push *)"], "deny": ["WebFetch", "Read(.env)"]}}"#;
    let world = with_pack(&[("settings.json", permissions)]);
    world.ok("uninstall --yes --part opencode-permissions");
    assert_has(&world.ok("pack list"), &["`Read(.env)`", "`Read(src/**)`"]);

    let users = r#"{"*": "ask", "*_delete": "deny",
        "bash": {"git commit *": "ask", "git push -f *": "deny"}}"#;
    let merged = "{config:{permission:{*:ask,docs_*:{*:allow},*_delete:deny,\
        bash:{*:ask,git*:allow,gitpush*:ask,gitcommit*:ask,gitpush-f*:deny},webfetch:{*:deny}}}}";
    assert_eq!(config(&world, ".opencode/workban", users), merged);

    let users = r#"{"bash": {"*": "deny", "ls *": "allow"}}"#;
    let merged = "bash:{*:deny,git*:allow,gitpush*:ask,ls*:allow}";
    assert_has(&config(&world, ".opencode/workban", users), &[merged]);
}

#[test]
fn a_question_for_a_server_holds_for_a_tool_that_is_allowed() {
    let permissions = br#"{"permissions": {"allow": ["mcp__db__drop"], "ask": ["mcp__db"]}}"#;
    let world = with_pack(&[("settings.json", permissions)]);
    assert_has(
        &config(&world, ".opencode/workban", "null"),
        &["db_drop:{*:ask}"],
    );
}

#[test]
fn a_users_rule_hides_no_other_file() {
    let world = World::new();
    world.ok("init --global --yes --agents opencode");
    world.write(
        "../.config/workban/packs/mine/rules/style.md",
        "Be plain.\n",
    );
    world.ok("pack new mine --global --yes");

    let folder = "../.config/opencode/workban";
    assert_has(&world.read(&format!("{folder}/rules.md")), &["Be plain."]);
    assert_has(&config(&world, folder, "null"), &["workban/rules.md]"]);
    assert!(!world.has("../.config/opencode/AGENTS.md"));
}

#[test]
fn a_subagent_gets_only_keys_that_the_client_takes() {
    let world = with_pack(&[
        (
            "agents/checker.md",
            b"---\ndescription: Check.\ncolor: red\ntools: Read, Bash(git log *)\n---\nGo.\n",
        ),
        ("agents/build.md", b"---\ndescription: Build.\n---\nGo.\n"),
    ]);
    let file = world.read(".opencode/agents/checker.md");
    assert_has(&file, &["mode: subagent", "bash", "edit", "deny"]);
    for word in ["tools", "color", "read", "allow"] {
        assert!(!file.contains(word), "{file}");
    }
    assert!(!world.has(".opencode/agents/build.md"));
    assert_has(&world.ok("pack list"), &["`build`", "`Bash(git log *)`"]);
}

#[test]
fn a_command_counts_from_one_and_runs_only_what_it_marks() {
    let text = b"Fix $0 and $ARGUMENTS[1] with `println!` or `dbg`, given !`git status`.\n";
    let world = with_pack(&[("commands/fix.md", text)]);
    let body = "\nFix $1 and $2 with `println! ` or `dbg`, given !`git status`.\n";
    assert_has(&world.read(".opencode/commands/fix.md"), &[body]);
}

#[test]
fn a_server_keeps_its_references_and_the_file_its_comments() {
    let servers = br#"{
        "plain": {"command": "srv", "args": ["$x"], "env": {"KEY": "${TOKEN}"}},
        "default": {"command": "srv", "args": ["${PORT:-80}"]},
        "file": {"command": "srv", "args": ["{file:secret}"]},
        "remote": {"url": "https://docs.example/mcp", "headers": {"Key": "${TOKEN}"}},
        "leaky": {"url": "https://docs.example/{file:secret}"}}"#;
    let world = set_up();
    let own = "// Ours.\n{\n  \"model\": \"m\"\n}\n";
    world.write("opencode.json", own);
    write_files(&world, ".workban/packs/team", &[(".mcp.json", servers)]);
    world.ok("pack new team --yes");

    let text = world.read("opencode.json");
    let settings: Value = serde_json::from_str(text.strip_prefix("// Ours.").unwrap()).unwrap();
    let (mcp, token) = (&settings["mcp"], "{env:TOKEN}");
    let plain = json!({"type": "local", "command": ["srv", "$x"], "environment": {"KEY": token}});
    assert_eq!(mcp["plain"], plain);
    assert_eq!(mcp["remote"]["headers"]["Key"], token);
    assert_eq!(mcp["default"]["command"][0], "workban");
    assert_eq!(mcp["file"]["command"][0], "workban");
    assert!(mcp["leaky"].is_null());
    assert_has(&world.ok("pack list"), &["`{file:`"]);

    world.ok("pack remove team --yes");
    assert_eq!(world.read("opencode.json"), own);
}
