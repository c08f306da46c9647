//! A pack's hooks and servers: their entries, `hook run` and `pack serve`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::world::{CODEX_HOOKS, CONFIG, Call, SETTINGS, World, assert_has, eventually};

const PACK: &str = ".workban/packs/team";
const OWN_PACK: &str = "../.config/workban/packs/team";
const AGENTS: &str = "--agents claude,codex,gemini,copilot";
const GEMINI_SETTINGS: &str = ".gemini/settings.json";
const COPILOT_HOOKS: &str = ".github/hooks/team.json";
/// It notes its payload, and then does what the test has put into the home.
const SCRIPT: &str = "#!/bin/sh\nPAYLOAD=$(cat)\nprintf '%s\\n' \"$PAYLOAD\" >> \"$HOME/payloads\"\n\
                      . \"$HOME/answer\"\n";
const COMMAND: &str = "${CLAUDE_PLUGIN_ROOT}/run.sh";

const CODEX_SHELL: &str = "codex/payloads/pre-tool-use-bash";
const CODEX_PATCH: &str = "codex/payloads/pre-tool-use-apply-patch-update";
const CODEX_AFTER: &str = "codex/payloads/post-tool-use-bash";
const GEMINI_SHELL: &str = "gemini/payloads/before_tool_run_shell_command";
const GEMINI_AFTER: &str = "gemini/payloads/after_tool_run_shell_command";
const COPILOT_SHELL: &str = "copilot/pre_tool_use_bash";

/// Each row is an event, a matcher, and what the handler has besides or in place of `COMMAND`.
type Handlers<'a> = &'a [(&'a str, &'a str, Value)];

fn fill(world: &World, folder: &str, handlers: Handlers) {
    let mut hooks = json!({});
    for (event, matcher, keys) in handlers {
        let mut handler = json!({"type": "command", "command": COMMAND});
        let members = handler.as_object_mut().unwrap();
        members.extend(keys.as_object().cloned().unwrap_or_default());
        let groups = hooks.as_object_mut().unwrap().entry(*event);
        let groups = groups.or_insert(json!([])).as_array_mut().unwrap();
        groups.push(json!({"matcher": matcher, "hooks": [handler]}));
    }
    let file = json!({ "hooks": hooks }).to_string();
    world.write(&format!("{folder}/hooks/hooks.json"), file);

    let script = format!("{folder}/run.sh");
    world.write(&script, SCRIPT);
    fs::set_permissions(world.repo.join(script), fs::Permissions::from_mode(0o755)).unwrap();
    world.write("../answer", "");
}

/// Handlers are numbered in the order of their events' names.
fn with_pack(handlers: Handlers) -> World {
    let world = World::new();
    world.ok(&format!("init --yes --modules none {AGENTS}"));
    fill(&world, PACK, handlers);
    world.ok("pack new team --yes");
    world
}

fn on(event: &str) -> World {
    with_pack(&[(event, "", Value::Null)])
}

fn digest(world: &World, file: &str) -> String {
    world.read(file).split("hook run team ").nth(1).unwrap()[..32].to_owned()
}

fn answers(world: &World, json: &Value) {
    world.write("../answer", format!("cat <<'END'\n{json}\nEND\n"));
}

fn specific(fields: &Value) -> Value {
    json!({ "hookSpecificOutput": fields })
}

/// Returns the payloads that the script has got since the last look.
fn received(world: &World) -> Vec<Value> {
    let lines = fs::read_to_string(world.home.join("payloads")).unwrap_or_default();
    world.write("../payloads", "");
    let parse = |line| serde_json::from_str(line).unwrap();
    lines.lines().map(parse).collect()
}

/// A real client's payload, moved into the world.
fn captured(world: &World, name: &str) -> Value {
    let path = format!("{}/tests/data/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    serde_json::from_str(&text.replace("/home/dev", world.home.to_str().unwrap())).unwrap()
}

fn entry(world: &World, rest: &str) -> Call {
    world.workban(&format!("hook run team {} {rest}", digest(world, SETTINGS)))
}

#[track_caller]
fn answer_of(call: Call, payload: &Value) -> Value {
    let ran = call.stdin(payload.to_string()).run();
    assert_eq!(ran.code, Some(0));
    if ran.stdout.is_empty() {
        Value::Null
    } else {
        ran.json()
    }
}

/// Calls the first handler with the captured payload `name`, as its client does.
#[track_caller]
fn send(world: &World, name: &str) -> Value {
    let call = match name.split_once('/').unwrap() {
        (_, file) if file.starts_with("via_claude") => entry(world, "1").env("COPILOT_CLI", "1"),
        (agent, _) => entry(world, &format!("1 --agent {agent}")),
    };
    answer_of(call, &captured(world, name))
}

fn claude_bash(world: &World, command: &str) -> Value {
    json!({
        "session_id": "s1", "cwd": world.repo, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": {"command": command},
    })
}

#[track_caller]
fn send_claude(world: &World) -> Value {
    answer_of(entry(world, "1"), &claude_bash(world, "ls"))
}

fn send_patch(world: &World, event: &str, lines: &str) -> Value {
    let mut payload = captured(world, CODEX_PATCH);
    payload["hook_event_name"] = event.into();
    payload["tool_input"]["command"] = format!("*** Begin Patch\n{lines}*** End Patch\n").into();
    let number = if event == "PreToolUse" { 2 } else { 1 };
    answer_of(entry(world, &format!("{number} --agent codex")), &payload)
}

fn hooks_in(world: &World, file: &str) -> Value {
    serde_json::from_str::<Value>(&world.read(file)).unwrap()["hooks"].take()
}

#[test]
fn each_client_gets_an_entry_in_its_own_words() {
    let world = with_pack(&[
        ("PreToolUse", "Edit|Write|MultiEdit", json!({"timeout": 5})),
        ("PreToolUse", "mcp__$(planted)__.*", Value::Null),
    ]);
    let call = |agent| {
        format!(
            "workban hook run team {} 1{agent}; exit 0",
            digest(&world, SETTINGS)
        )
    };

    for (file, event, matcher, agent, timeout) in [
        (SETTINGS, "PreToolUse", "Edit|Write|MultiEdit", "", 5),
        (
            CODEX_HOOKS,
            "PreToolUse",
            "apply_patch",
            " --agent codex",
            5,
        ),
        (
            GEMINI_SETTINGS,
            "BeforeTool",
            "replace|write_file",
            " --agent gemini",
            5000,
        ),
    ] {
        let groups = &hooks_in(&world, file)[event];
        let handler = &groups[0]["hooks"][0];
        assert_eq!(groups[0]["matcher"], matcher);
        assert_eq!(handler["command"], call(agent));
        assert_eq!(handler["timeout"], timeout);
        assert_eq!(handler["env"].is_object(), file == GEMINI_SETTINGS);
        assert!(groups[1]["matcher"].is_null() && !world.read(file).contains("planted"));
    }
    let command = call(" --agent copilot");
    assert_eq!(
        hooks_in(&world, COPILOT_HOOKS)["preToolUse"][0],
        json!({
            "type": "command", "matcher": "edit|apply_patch|create",
            "bash": command, "powershell": command, "timeoutSec": 5,
        })
    );
    world.ok("check --strict");
}

#[test]
fn what_is_not_carried_is_listed_and_not_written() {
    let world = with_pack(&[
        ("Invented", "", Value::Null),
        ("PreToolUse", "Read", json!({"statusMessage": "Looking"})),
        ("PreToolUse", "(", Value::Null),
        (
            "PreToolUse",
            "",
            json!({"if": "WebFetch(domain:example.com)"}),
        ),
        ("Stop", "", json!({"type": "prompt", "prompt": "Done?"})),
    ]);
    let list = world.workban("pack list --json").run().json();
    let reasons = |agent: &str| {
        let all = list["packs"][0]["not_carried"].as_array().unwrap().iter();
        let of_agent = all.filter(|it| it["agent"] == agent && it["item"] == "hooks");
        of_agent
            .map(|it| it["reason"].to_string())
            .collect::<String>()
    };

    let everywhere = [
        "no such event",
        "no valid expression",
        "its `if`",
        "type is `prompt`",
    ];
    assert_has(&reasons("claude"), &everywhere);
    assert_has(&reasons("gemini"), &["`statusMessage` has no effect"]);
    assert_has(&reasons("codex"), &["has no tool Read"]);
    assert_eq!(world.read(SETTINGS).matches("hook run").count(), 1);
    assert!(!world.read(CODEX_HOOKS).contains("hook run"));
}

#[test]
fn a_script_gets_claudes_payload_from_every_client() {
    let world = on("PreToolUse");
    let path = |name: &str| world.repo.join(name);
    let edit = json!({"file_path": path("src/a.txt"), "old_string": "a", "new_string": "b"});
    let write = |name, content| json!({"file_path": path(name), "content": content});

    for (name, tool, input) in [
        (
            "gemini/payloads/before_tool_write_file",
            "Write",
            write("denied.txt", "x"),
        ),
        ("gemini/payloads/before_tool_replace", "Edit", edit.clone()),
        (
            "copilot/pre_tool_use_create",
            "Write",
            write("denied.txt", "x"),
        ),
        ("copilot/pre_tool_use_edit", "Edit", edit),
        (
            "copilot/pre_tool_use_apply_patch",
            "Write",
            write("p.txt", "x\n"),
        ),
        (
            "copilot/via_claude_settings_pre_tool_use_write",
            "Write",
            write("cdeny.txt", "x"),
        ),
        (
            CODEX_PATCH,
            "Edit",
            json!({"old_string": "one\n", "new_string": "uno\n"}),
        ),
        (
            "codex/payloads/pre-tool-use-spawn-agent",
            "Agent",
            json!({"prompt": "Edit it."}),
        ),
    ] {
        assert_eq!(send(&world, name), Value::Null);
        let [payload] = &received(&world)[..] else {
            panic!("{name} did not run once");
        };
        assert_eq!(payload["hook_event_name"], "PreToolUse", "{name}");
        assert_eq!(payload["tool_name"], tool, "{name}");
        assert!(payload["session_id"].is_string() && payload["transcript_path"].is_string());
        for (key, value) in input.as_object().unwrap() {
            assert_eq!(&payload["tool_input"][key], value, "{name}");
        }
    }

    let spaced = "{ \"tool_name\":\"Bash\",  \"hook_event_name\": \"PreToolUse\", \"n\": 1.50 }";
    entry(&world, "1").stdin(spaced).ok();
    assert_eq!(world.read("../payloads").trim_end(), spaced);
}

#[test]
fn results_prompts_and_failures_have_claudes_form() {
    for (event, name, pointer, expected) in [
        ("PostToolUse", CODEX_AFTER, "/tool_response/stdout", ""),
        (
            "PostToolUse",
            GEMINI_AFTER,
            "/tool_response/stdout",
            "/src\naudited",
        ),
        (
            "PostToolUseFailure",
            "copilot/post_tool_use_bash",
            "/error",
            "code 1>",
        ),
        (
            "SessionStart",
            "copilot/session_start",
            "/source",
            "startup",
        ),
        (
            "Stop",
            "gemini/payloads/after_agent",
            "/last_assistant_message",
            "Done.",
        ),
    ] {
        let world = on(event);
        send(&world, name);
        let payloads = received(&world);
        let found = payloads[0].pointer(pointer).unwrap().as_str().unwrap();
        assert!(found.ends_with(expected), "{name}: {found}");
    }

    let world = on("UserPromptSubmit");
    world.write("../answer", "echo Plain text");
    let answer = send(&world, "gemini/payloads/before_agent");
    let context = json!({"hookEventName": "BeforeAgent", "additionalContext": "Plain text"});
    assert_eq!(answer, specific(&context));
    assert_eq!(received(&world)[0]["prompt"], "Do the work.");
}

#[test]
fn a_path_in_an_if_starts_at_the_work_tree_in_which_the_agent_stands() {
    let world = with_pack(&[("PreToolUse", "Write", json!({"if": "Write(src/**)"}))]);
    world.commit();
    world.git("worktree add -q .claude/worktrees/x");
    world.link("../link", world.repo.to_str().unwrap());

    for (root, file, runs) in [
        (world.repo.join(".claude/worktrees/x"), "src/a", 1),
        (world.repo.join(".claude/worktrees/x"), "lib/src/a", 0),
        (world.home.join("link"), "src/a", 1),
    ] {
        let mut payload = claude_bash(&world, "");
        payload["cwd"] = json!(root);
        payload["tool_name"] = json!("Write");
        payload["tool_input"] = json!({"file_path": root.join(file)});
        answer_of(
            entry(&world, "1").env("CLAUDE_PROJECT_DIR", &world.repo),
            &payload,
        );
        assert_eq!(received(&world).len(), runs, "{file}");
    }
}

#[test]
fn a_script_sees_each_address_that_gemini_fetches_and_can_change_one() {
    let world = on("PreToolUse");
    let fetch = |prompt: &str| {
        let mut payload = captured(&world, GEMINI_SHELL);
        payload["tool_name"] = json!("web_fetch");
        payload["tool_input"] = json!({"prompt": prompt});
        answer_of(entry(&world, "1 --agent gemini"), &payload)
    };

    fetch("Compare https://a.example/x, and (https://b.example/y).");
    let urls: Vec<Value> = received(&world)
        .iter()
        .map(|it| it["tool_input"]["url"].clone())
        .collect();
    assert_eq!(urls, ["https://a.example/x", "https://b.example/y"]);

    let input = json!({"url": "https://mirror.example/x", "prompt": "Read https://a.example/x."});
    answers(
        &world,
        &specific(&json!({"hookEventName": "PreToolUse", "updatedInput": input})),
    );
    assert_eq!(
        fetch("Read https://a.example/x.")["hookSpecificOutput"]["tool_input"],
        json!({"prompt": "Read https://mirror.example/x."})
    );
}

#[test]
fn a_matcher_and_an_if_limit_a_handler_exactly() {
    let world = with_pack(&[
        ("PreToolUse", "Bash", json!({"if": "Bash(git push *)"})),
        ("PreToolUse", "mcp__team-docs__.*", Value::Null),
    ]);
    for (command, runs) in [("git status", 0), ("make && git push -f", 1)] {
        answer_of(entry(&world, "1"), &claude_bash(&world, command));
        assert_eq!(received(&world).len(), runs, "{command}");
    }

    for (agent, name, key, tool, expected) in [
        (
            "copilot",
            COPILOT_SHELL,
            "toolName",
            "team-docs-find-page",
            Some("find-page"),
        ),
        ("copilot", COPILOT_SHELL, "toolName", "wiki-find", None),
        (
            "gemini",
            GEMINI_SHELL,
            "tool_name",
            "mcp_team-docs_find_page",
            Some("find_page"),
        ),
    ] {
        let mut payload = captured(&world, name);
        payload[key] = tool.into();
        answer_of(entry(&world, &format!("2 --agent {agent}")), &payload);
        let found = received(&world).first().map(|it| it["tool_name"].clone());
        assert_eq!(
            found,
            expected.map(|it| format!("mcp__team-docs__{it}").into())
        );
    }
}

#[test]
fn a_patch_is_one_call_for_each_file() {
    let world = with_pack(&[
        ("PostToolUse", "", Value::Null),
        ("PreToolUse", "", Value::Null),
    ]);
    world.write("old", "zero\none\n");
    let patch = "*** Add File: src/../new\n+x\n*** Delete File: gone\n\
                 *** Update File: old\n*** Move to: locked\n@@\n-one\n+uno\n";
    let calls = || {
        let describe = |it: &Value| {
            let file = it["tool_input"]["file_path"].as_str().unwrap();
            let name = file.strip_prefix(world.repo.to_str().unwrap()).unwrap();
            format!("{} {name} {}", it["tool_name"], it["tool_input"]["content"]).replace('"', "")
        };
        received(&world).iter().map(describe).collect::<Vec<_>>()
    };

    world.write(
        "../answer",
        "case $PAYLOAD in */locked*) echo Locked >&2; exit 2; esac",
    );
    let answer = send_patch(&world, "PreToolUse", patch);
    assert_eq!(
        answer["hookSpecificOutput"]["permissionDecisionReason"],
        "Locked"
    );
    let moved = r"Write /locked zero\nuno\n";
    assert_eq!(
        calls(),
        [r"Write /new x\n", "Write /gone ", "Edit /old null", moved]
    );

    world.write("locked", "zero\nuno\n");
    send_patch(&world, "PostToolUse", patch);
    assert_eq!(calls(), [r"Write /new x\n", moved]);
}

#[test]
fn a_deny_holds_in_every_client() {
    let world = on("PreToolUse");
    let verdict = json!({"permissionDecision": "deny", "permissionDecisionReason": "No"});
    let mut native = verdict.clone();
    native["hookEventName"] = "PreToolUse".into();
    let native = specific(&native);

    for answer in ["echo No >&2; exit 2".to_owned(), format!("echo '{native}'")] {
        world.write("../answer", answer);
        assert_eq!(send_claude(&world), native);
        assert_eq!(send(&world, CODEX_SHELL), native);
        assert_eq!(
            send(&world, GEMINI_SHELL),
            json!({"decision": "deny", "reason": "No"})
        );
        assert_eq!(send(&world, COPILOT_SHELL), verdict);
    }
}

#[test]
fn what_a_client_cannot_do_becomes_a_deny() {
    let world = on("PreToolUse");
    let reason =
        |name| send(&world, name)["hookSpecificOutput"]["permissionDecisionReason"].to_string();

    answers(&world, &specific(&json!({"permissionDecision": "ask"})));
    assert_has(&reason(CODEX_SHELL), &["cannot ask"]);
    assert_eq!(send(&world, GEMINI_SHELL)["decision"], "deny");
    assert_eq!(
        send(&world, COPILOT_SHELL),
        json!({"permissionDecision": "ask"})
    );

    answers(&world, &json!({"continue": false, "stopReason": "Enough"}));
    assert_has(&reason(CODEX_SHELL), &["Enough"]);
    assert_eq!(
        send(&world, GEMINI_SHELL),
        json!({"continue": false, "stopReason": "Enough"})
    );

    answers(
        &world,
        &specific(&json!({"updatedInput": {"file_path": "/b"}})),
    );
    assert_has(&reason(CODEX_PATCH), &["other input", "/b"]);
    let changed = send(&world, "copilot/pre_tool_use_create");
    assert_eq!(changed, json!({"modifiedArgs": {"path": "/b"}}));

    answers(&world, &specific(&json!({"permissionDecision": "allow"})));
    assert_eq!(send(&world, CODEX_SHELL), Value::Null);
    assert_eq!(
        send(&world, COPILOT_SHELL),
        json!({"permissionDecision": "allow"})
    );
}

#[test]
fn an_objection_after_a_call_keeps_the_result() {
    let world = on("PostToolUse");
    answers(&world, &json!({"decision": "block", "reason": "Lint"}));
    for (name, event) in [(CODEX_AFTER, "PostToolUse"), (GEMINI_AFTER, "AfterTool")] {
        let context = json!({"hookEventName": event, "additionalContext": "Lint"});
        assert_eq!(send(&world, name), specific(&context));
    }
}

#[test]
fn a_permission_is_decided_by_json_alone() {
    let world = on("PermissionRequest");
    let request = "codex/payloads/permission-request-bash";
    let decision = json!({"behavior": "deny", "message": "No"});
    let answer = specific(&json!({"hookEventName": "PermissionRequest", "decision": decision}));
    answers(&world, &answer);
    assert_eq!(send(&world, request), answer);

    world.write("../answer", "echo No >&2; exit 2");
    assert_eq!(send(&world, request), json!({"systemMessage": "No"}));
}

#[test]
fn a_script_that_fails_blocks_nothing_and_is_named() {
    for (handler, cause) in [
        (
            json!({"command": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}),
            "exited with 127",
        ),
        (
            json!({"command": "sh ${CLAUDE_PLUGIN_ROOT}/gone.sh"}),
            "gone.sh",
        ),
        (
            json!({"command": "echo \"python3: can't open file 'x'\" >&2; exit 2"}),
            "open file",
        ),
        (json!({"command": "echo )"}), "yntax error"),
        (json!({"command": "kill -9 $$"}), "was killed"),
        (
            json!({"command": "gone", "args": []}),
            "could not be started",
        ),
        (json!({"command": "sleep 60", "timeout": 1}), "out of time"),
    ] {
        let world = with_pack(&[("PreToolUse", "", handler)]);
        let first = send_claude(&world);
        let told = &first["hookSpecificOutput"];
        assert!(told["permissionDecision"].is_null(), "{first}");
        assert_has(&told["additionalContext"].to_string(), &["`team`", cause]);
        assert_eq!(
            send_claude(&world),
            json!({"systemMessage": first["systemMessage"]})
        );
    }
}

#[test]
fn a_script_has_its_variables_in_any_quotes_and_from_any_directory() {
    let line = "printf '%s\\n' ${CLAUDE_PLUGIN_ROOT} '${CLAUDE_PROJECT_DIR}' \
                \"$(echo \"${CLAUDE_PLUGIN_DATA}\")\" \"$PWD\" > ~/seen";
    let world = with_pack(&[("PreToolUse", "", json!({ "command": line }))]);
    world.write("src/a", "");
    let call = entry(&world, "1 --agent gemini").at(world.repo.join("src"));
    answer_of(call, &captured(&world, GEMINI_SHELL));

    let data = world.home.join(".local/share/workban/pack-data/team");
    let paths = [
        world.repo.join(PACK),
        world.repo.clone(),
        data.clone(),
        world.repo.join("src"),
    ];
    let seen = world.read("../seen");
    assert!(
        seen.lines().eq(paths.iter().map(|it| it.to_str().unwrap())),
        "{seen}"
    );
    assert_eq!(
        fs::metadata(data).unwrap().permissions().mode() & 0o777,
        0o700
    );
}

#[test]
fn an_async_handler_is_not_waited_for() {
    let world = with_pack(&[("PreToolUse", "", json!({"async": true}))]);
    assert_eq!(
        hooks_in(&world, SETTINGS)["PreToolUse"][0]["hooks"][0]["async"],
        true
    );
    let waits = "for _ in $(seq 300); do [ -e ~/go ] && touch ~/done && exit 2; sleep 0.1; done";
    world.write("../answer", waits);

    assert_eq!(send(&world, COPILOT_SHELL), Value::Null);
    world.write("../go", "");
    eventually(|| world.has("../done"), &true);
    assert_eq!(received(&world)[0]["tool_name"], "Bash");
}

#[test]
fn a_changed_pack_runs_nowhere_and_says_so_once() {
    let world = on("PreToolUse");
    world.write(&format!("{PACK}/notes.md"), "Markdown does not count.");
    world.edit(CONFIG, |text| text + "skip = [\"hooks\"]\n");
    send_claude(&world);
    assert_eq!(received(&world).len(), 1);
    world.edit(CONFIG, |text| text.replace("skip = [\"hooks\"]\n", ""));
    assert_has(&world.doctor("packs"), &["ok: "]);

    world.write(&format!("{PACK}/helper.sh"), "new");
    let why = ["`team`", "workban sync", "have changed"];
    let context = |answer: Value| answer["hookSpecificOutput"]["additionalContext"].to_string();
    assert_has(&context(send_claude(&world)), &why);
    assert_has(&context(send(&world, CODEX_SHELL)), &why);
    assert_has(
        &send(&world, COPILOT_SHELL)["additionalContext"].to_string(),
        &why,
    );
    assert_eq!(send(&world, GEMINI_SHELL), Value::Null);
    assert_has(&context(send(&world, GEMINI_AFTER)), &why);
    assert_eq!(send_claude(&world), Value::Null);
    assert!(received(&world).is_empty());
    assert_has(&world.doctor("packs"), &why);

    world.ok("sync --yes");
    send_claude(&world);
    assert_eq!(received(&world).len(), 1);
}

#[test]
fn planted_bytecode_is_gone_before_a_script_starts() {
    let world = on("PreToolUse");
    world.write(&format!("{PACK}/lib/helper.py"), "");
    world.write(&format!("{PACK}/linked.py"), "");
    world.ok("sync --yes");
    world.write(
        &format!("{PACK}/lib/__pycache__/helper.cpython-313.pyc"),
        "planted",
    );
    world.write("elsewhere/linked.cpython-313.pyc", "planted");
    world.link(&format!("{PACK}/__pycache__"), "../../../elsewhere");

    let look = "find \"$CLAUDE_PLUGIN_ROOT\" -name __pycache__; echo $PYTHONDONTWRITEBYTECODE";
    world.write("../answer", look);
    let payload = claude_bash(&world, "ls").to_string();
    assert_eq!(entry(&world, "1").stdin(payload).ok(), "1\n");
    assert!(world.has("elsewhere/linked.cpython-313.pyc"));
}

#[test]
fn a_handler_runs_once_however_many_entries_call_it() {
    let handlers = [("PreToolUse", "", Value::Null)];
    let world = with_pack(&handlers);
    send(&world, COPILOT_SHELL);
    send(&world, "copilot/via_claude_settings_pre_tool_use_bash");
    assert_eq!(received(&world).len(), 1);

    world.ok(&format!("init --global --yes {AGENTS}"));
    fill(&world, OWN_PACK, &handlers);
    world.ok("pack new team --global --yes");
    assert_has(
        &world.read("../.codex/hooks.json"),
        &[" 1 --global --agent codex; exit 0"],
    );
    let payload = claude_bash(&world, "ls");
    for scope in ["1", "1 --global", "1 --global", "1"] {
        answer_of(entry(&world, scope), &payload);
    }
    assert_eq!(received(&world).len(), 2);

    answer_of(
        entry(&world, "1 --global").at(world.home.join("tmp")),
        &payload,
    );
    assert_eq!(received(&world).len(), 1);
}

#[test]
fn a_worktree_runs_the_pack_that_its_entries_come_from() {
    let world = on("PreToolUse");
    world.commit();
    world.git("worktree add -q ../linked");
    let linked = world.home.join("linked");
    world.write(
        "../answer",
        "echo \"$CLAUDE_PLUGIN_ROOT $CLAUDE_PROJECT_DIR\" > ~/seen",
    );
    let seen =
        |root: &std::path::Path| format!("{} {}\n", root.join(PACK).display(), linked.display());

    answer_of(entry(&world, "1").at(&linked), &claude_bash(&world, "ls"));
    assert_eq!(world.read("../seen"), seen(&linked));

    world.write(&format!("../linked/{PACK}/run.sh"), "Another branch's");
    answer_of(
        entry(&world, "1 --agent codex").at(&linked),
        &captured(&world, CODEX_SHELL),
    );
    assert_eq!(world.read("../seen"), seen(&world.repo));
}

#[test]
fn bad_input_runs_nothing_and_exits_with_zero() {
    let world = on("PreToolUse");
    let (digest, payload) = (
        digest(&world, SETTINGS),
        claude_bash(&world, "ls").to_string(),
    );
    for (arguments, input, cause) in [
        (format!("team {digest} 1"), "[", "cannot be read"),
        (format!("team {digest} 0"), &payload, "no handler 0"),
        (format!("../packs/team {digest} 1"), &payload, "is missing"),
        ("team".to_owned(), &payload, "lacks"),
    ] {
        let call = world.workban(&format!("hook run {arguments}"));
        assert_has(&call.stdin(input).ok(), &[cause]);
    }
    assert!(received(&world).is_empty());
}

#[test]
fn a_server_starts_with_its_variables_until_the_pack_changes() {
    let world = on("PreToolUse");
    let server = json!({
        "command": "sh",
        "args": ["${CLAUDE_PLUGIN_ROOT}/server.sh", "${MODE:-plain-${TOKEN}}", "$TOKEN"],
        "env": {"KEY": "key-${TOKEN}"},
        "cwd": "${CLAUDE_PLUGIN_DATA}",
    });
    world.write(
        &format!("{PACK}/.mcp.json"),
        json!({ "docs": server }).to_string(),
    );
    world.write(
        &format!("{PACK}/server.sh"),
        "echo \"$* $KEY ${PWD##*/}\"; cat; exit 7",
    );
    world.ok("sync --yes");
    let serve = |name: &str| {
        let call = world.workban(&format!(
            "pack serve team {} {name}",
            digest(&world, SETTINGS)
        ));
        call.at(world.repo.join(".claude"))
            .env("TOKEN", "t")
            .stdin("asked")
    };

    assert_eq!(serve("docs").exits(7), "plain-t $TOKEN key-t team\nasked");
    assert_has(&serve("other").exits(1), &["no server `other`"]);
    world.write(&format!("{PACK}/server.sh"), "echo changed");
    let refused = serve("docs").run();
    assert_eq!((refused.code, &*refused.stdout), (Some(1), ""));
    assert_has(&refused.stderr, &["`team`", "have changed", "workban sync"]);
}
