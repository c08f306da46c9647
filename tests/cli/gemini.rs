//! Gemini CLI: its parts, its payloads and answers, and its transcripts.

use serde_json::{Value, json};

use crate::reports::{DATA, tokens};
use crate::world::{Call, World, assert_has, eventually};

const SETTINGS: &str = ".gemini/settings.json";
const SHELL: &str = "run_shell_command";

fn set_up() -> World {
    let world = World::new();
    world.ok("init --yes --agents gemini");
    world
}

fn hook(world: &World, name: &str, event: &str, fields: &Value) -> Call {
    world.hook(&format!("{name} --agent gemini"), event, fields)
}

/// The reason of the guard's deny, or an empty text.
fn denial(world: &World, fields: &Value) -> String {
    let output = hook(world, "guard", "BeforeTool", fields).ok();
    if output.is_empty() {
        return output;
    }
    let answer: Value = serde_json::from_str(&output).unwrap();
    let reason = &answer["reason"];
    assert_eq!(answer, json!({"decision": "deny", "reason": reason}));
    reason.as_str().unwrap().to_owned()
}

fn context(output: &str, event: &str) -> String {
    let answer: Value = serde_json::from_str(output).unwrap();
    let text = &answer["hookSpecificOutput"]["additionalContext"];
    let expected = json!({"hookEventName": event, "additionalContext": text});
    assert_eq!(answer, json!({"hookSpecificOutput": expected}));
    text.as_str().unwrap().to_owned()
}

fn briefing(world: &World, session: &str) -> String {
    let fields = json!({"session_id": session, "source": "startup"});
    let output = hook(world, "session", "SessionStart", &fields).ok();
    context(&output, "SessionStart")
}

fn edit_as(session: &str) -> Value {
    let input = json!({"file_path": "a.txt"});
    json!({"session_id": session, "tool_name": "write_file", "tool_input": input})
}

/// The task commands that a text names in full.
fn commands_in(text: &str) -> Vec<&str> {
    let mut commands: Vec<&str> = text.split('`').skip(1).step_by(2).collect();
    commands.retain(|command| command.starts_with("workban task") && !command.contains('…'));
    assert!(!commands.is_empty(), "{text}");
    commands
}

#[test]
fn comments_and_other_instructions_outlast_init_and_uninstall() {
    let world = World::new();
    let settings = "// ours\n{\n  \"context\": { \"fileName\": \"TEAM.md\" } // all read it\n}\n";
    world.write(SETTINGS, settings);
    world.write("GEMINI.md", "# Ours\n");
    let before = world.tree();

    world.ok("init --yes --agents gemini");
    let installed = world.read(SETTINGS);
    assert_has(&installed, &["\"TEAM.md\" }, // all read it\n  \"hooks\""]);
    assert!(!installed.contains("allowed"), "{installed}");
    assert_has(&world.read("GEMINI.md"), &["# Ours", "workban task"]);
    assert!(world.has(".agents/skills/workban/SKILL.md"));
    assert_has(&world.ok("init --yes --agents gemini"), &["set up already"]);

    world.ok("uninstall --yes");
    assert_eq!(world.tree(), before);
}

#[test]
fn a_trailing_comma_blocks_and_a_byte_order_mark_is_pointed_out() {
    let world = World::new();
    world.write(SETTINGS, "{\"a\": 1,}");
    let refusal = world.workban("init --yes --agents gemini").exits(2);
    assert_has(&refusal, &[".gemini/settings.json:1:8", "trailing comma"]);

    world.write(SETTINGS, "\u{feff}{}");
    let output = world.ok("init --yes --agents gemini");
    assert_has(&output, &["byte order mark", "will not even start"]);
}

#[test]
fn a_plain_init_leaves_it_out() {
    let world = World::set_up();
    assert!(!world.has(".gemini") && !world.has("GEMINI.md"));
}

#[test]
fn its_variable_moves_the_whole_home() {
    let world = World::new();
    world.write("../moved/notes", "");
    let moved = world.home.join("moved");
    let run = |arguments| world.workban(arguments).env("GEMINI_CLI_HOME", &moved).ok();

    let output = run("init --global --yes --agents gemini");
    assert_has(&output, &["gemini-policy lets Gemini CLI run"]);
    for file in [
        SETTINGS,
        ".gemini/policies/workban.toml",
        ".agents/skills/workban/SKILL.md",
    ] {
        assert!(moved.join(file).is_file(), "{file}");
        assert!(!world.home.join(file).exists(), "{file}");
    }

    run("uninstall --global --yes");
    assert_eq!(std::fs::read_dir(&moved).unwrap().count(), 1);
}

#[test]
fn each_tool_is_judged_by_its_target() {
    let world = set_up();
    world.write("src/lib.rs", "");
    let outside = world.home.join("tmp");
    let in_folder = |command: &str, folder: Value| json!({"command": command, "dir_path": folder});

    for (tool, input, is_denied) in [
        ("write_file", json!({"file_path": "a.txt"}), true),
        ("replace", json!({"file_path": "src/lib.rs"}), true),
        ("write_file", json!({"file_path": "../a.txt"}), false),
        ("read_file", json!({"file_path": "a.txt"}), false),
        (SHELL, json!({"command": "touch a.txt"}), true),
        (SHELL, json!({"command": "touch ../a.txt"}), false),
        (SHELL, in_folder("touch ../a.txt", json!("src")), true),
        (SHELL, in_folder("touch a.txt", json!(outside)), false),
        (SHELL, in_folder("touch ../shop/a", json!(outside)), true),
        ("mcp_my_files_write_file", json!({"path": "a.txt"}), true),
        ("mcp_my_files_read_file", json!({"path": "a.txt"}), false),
    ] {
        let reason = denial(&world, &json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(!reason.is_empty(), is_denied, "{tool} {input}: {reason}");
    }
}

/// Calls a hook about `write_file` of `plan.md`, from the entries of this release or of 0.2.0.
fn about_plan(world: &World, name: &str, event: &str, carrier: &str) -> String {
    let fields = json!({"tool_name": "write_file", "tool_input": {"file_path": "plan.md"}});
    hook(world, name, event, &fields)
        .env("GEMINI_PLANS_DIR", world.home.join("plans"))
        .env("WORKBAN_CLIENT_ENV", carrier)
        .ok()
}

#[test]
fn a_possible_plan_that_lands_in_the_repo_is_denied_and_kept() {
    let world = set_up();
    assert_eq!(about_plan(&world, "guard", "BeforeTool", "CI="), "");
    world.write("plan.md", "Edited by the user");

    let answer = about_plan(&world, "audit", "AfterTool", "CI=");
    assert_has(&answer, &["\"deny\"", "no task In Progress"]);
    assert!(!world.has("plan.md"));
    let (_, copy) = answer.split_once("moved to ").unwrap();
    let (copy, _) = copy.split_once(".\"").unwrap();
    assert_eq!(world.read(copy), "Edited by the user");
}

#[test]
fn a_refused_call_does_not_take_out_what_a_task_writes_later() {
    let world = set_up();
    assert_eq!(about_plan(&world, "guard", "BeforeTool", "CI="), "");
    world.ok("task create Cart --start --agent gemini --session s1");

    assert_eq!(about_plan(&world, "guard", "BeforeTool", "CI="), "");
    world.write("plan.md", "x");
    assert_eq!(about_plan(&world, "audit", "AfterTool", "CI="), "");
    assert!(world.has("plan.md"));
}

#[test]
fn a_possible_plan_is_denied_at_once_if_no_hook_would_look_after_it() {
    let world = set_up();
    let with_older_entries = about_plan(&world, "guard", "BeforeTool", "");
    world.write(
        SETTINGS,
        world
            .read(SETTINGS)
            .replace("write_file|replace|run", "run"),
    );
    for answer in [
        with_older_entries,
        about_plan(&world, "guard", "BeforeTool", "CI="),
    ] {
        assert_has(&answer, &["\"deny\"", "In plan mode, write the plan to"]);
    }
}

#[test]
fn a_bare_name_is_replaced_only_if_it_can_mean_nothing_but_a_plan() {
    let world = set_up();
    let fields = json!({"tool_name": "replace", "tool_input": {"file_path": "cart.md"}});
    let is_denied = || {
        let call = hook(&world, "guard", "BeforeTool", &fields);
        let answer = call.env("GEMINI_PLANS_DIR", world.repo.join("ideas")).ok();
        answer.contains("\"deny\"")
    };

    assert!(is_denied());
    world.write("ideas/cart.md", "x");
    assert!(!is_denied());
    world.write("docs/shop/cart.md", "x");
    assert!(is_denied());
}

#[test]
fn an_mcp_tool_goes_by_the_name_that_its_server_gives_it() {
    let world = set_up();
    for (name, own_name, is_denied) in [
        ("mcp_a_long_name...ite_file", "write_file", true),
        ("mcp_files_can_write_file", "can_write_file", false),
    ] {
        let fields = json!({
            "tool_name": name,
            "tool_input": {"path": "a.txt"},
            "mcp_context": {"server_name": "files", "tool_name": own_name},
        });
        assert_eq!(!denial(&world, &fields).is_empty(), is_denied, "{name}");
    }
}

#[test]
fn the_command_that_a_deny_names_opens_the_guard_whatever_the_id() {
    let world = set_up();
    for session in ["4c1-20d", "it's $(touch pwned); \"x\"", "--json"] {
        let reason = denial(&world, &edit_as(session));
        let mut shell = world.program("sh");
        shell.args(["-c", commands_in(&reason)[0]]);
        Call::new(shell).ok();

        assert_eq!(denial(&world, &edit_as(session)), "", "{reason}");
    }
    assert!(!world.has("pwned"));
}

#[test]
fn every_briefing_names_the_session_in_each_command() {
    let world = set_up();
    let with_instructions = briefing(&world, "s1");
    assert_has(&with_instructions, &["as GEMINI.md says"]);
    world.ok("uninstall --yes --part gemini-instructions");

    for text in [with_instructions, briefing(&world, "s1")] {
        for command in commands_in(&text) {
            assert!(command.ends_with(" --agent gemini --session s1"), "{text}");
        }
        assert!(!text.contains(['<', '>']), "{text}");
    }
}

#[test]
fn an_unknown_client_that_runs_claudes_hooks_is_told_its_session() {
    let world = World::set_up();
    let own = world.edit_as("s1").denial();
    assert_has(&own, &["--start`"]);

    // It has no such variable, or has inherited that of a Claude Code around it.
    for inherited in ["", "outer"] {
        let call = world.edit_as("s1").env("CLAUDE_CODE_SESSION_ID", inherited);
        assert_has(&call.denial(), &["--start --session s1`"]);
    }
}

#[test]
fn its_tasks_never_go_to_the_session_of_a_client_around_it() {
    let world = set_up();
    let start = world.task("outer", "create Cart --start --agent gemini");
    assert_has(&start.ok(), &["`--session ID`"]);
    assert_eq!(world.show(1)["session"], Value::Null);
}

#[test]
fn each_event_gives_its_state() {
    let world = set_up();
    world.ok("task create Cart --start --agent gemini --session s1");
    for (name, event, notification, state) in [
        ("state", "BeforeAgent", "", "working"),
        ("state", "Notification", "ToolPermission", "needs-approval"),
        ("usage", "AfterAgent", "", "waiting"),
        ("state", "Notification", "Other", "waiting"),
        ("usage", "SessionEnd", "", "ended"),
    ] {
        let fields = json!({"notification_type": notification});
        assert_eq!(hook(&world, name, event, &fields).ok(), "");
        eventually(|| world.show(1)["agent_state"].clone(), &json!(state));
    }
}

#[test]
fn a_repeated_message_counts_once_and_subagents_count() {
    let world = set_up();
    let fields = json!({"transcript_path": format!("{DATA}/gemini/transcript.jsonl")});
    hook(&world, "usage", "AfterAgent", &fields).ok();

    // The client counted 1,120 uncached and 42 output tokens, 1,207 with reasoning and tools.
    eventually(|| tokens(&world, "--session s1"), &json!([1122, 45, 40, 0]));
}

#[test]
fn the_audit_tells_overlapping_calls_apart_by_their_arguments() {
    let world = set_up();
    world.commit();
    let call = |topic: &str| json!({"tool_name": "mcp_x_make", "tool_input": {"topic": topic}});
    let audit = |topic| hook(&world, "audit", "AfterTool", &call(topic)).ok();

    assert_eq!(denial(&world, &call("one")), "");
    world.write("made.txt", "x");
    assert_eq!(audit("other"), "");

    let notice = context(&audit("one"), "AfterTool");
    assert_has(&notice, &["made.txt", "--agent gemini --session s1`"]);
}

#[test]
fn doctor_follows_the_trust_rule_with_the_longest_path() {
    let world = set_up();
    let (home, repo) = (world.home.to_str().unwrap(), world.repo.to_str().unwrap());
    for (rules, expected) in [
        (json!({}), "fail: Gemini CLI does not trust"),
        (json!({home: "TRUST_FOLDER"}), "ok"),
        (json!({home: "TRUST_FOLDER", repo: "DO_NOT_TRUST"}), "fail"),
        (json!({home: "DO_NOT_TRUST", repo: "TRUST_FOLDER"}), "ok"),
        (json!({format!("{home}/tmp"): "TRUST_PARENT"}), "ok"),
        (json!({repo: "YES"}), "fail: Gemini CLI does not start"),
    ] {
        world.write("../.gemini/trustedFolders.json", rules.to_string());
        let verdict = world.doctor("gemini-guard");
        assert!(verdict.starts_with(expected), "{rules}: {verdict}");
    }
}
