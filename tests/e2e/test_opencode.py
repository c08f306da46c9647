"""The real OpenCode against a scripted model."""

import json
import re

import pytest

from conftest import eventually
from drive_opencode import DEFAULT_ARGS, PATCH_MODEL, run_session

RULE = ".claude/rules/workban.md"
PLUGIN = ".opencode/plugins/workban.js"
HOOKS = ".opencode/workban/hooks.json"
START = "workban task create Cart --start --agent opencode"
SUBAGENT = {"name": "task", "input": {"description": "Notes", "prompt": "Write.", "subagent_type": "general"}}
CUSTOM_TOOL = """import { writeFileSync } from "node:fs";
export default {
  description: "Stamps",
  args: {},
  async execute(_arguments, { directory }) {
    writeFileSync(`${directory}/stamp.txt`, "x");
    return "Done";
  },
};
"""
# It logs its payload, and answers with what the test has left for that event and tool.
HOOK_SCRIPT = """import json, os, sys
payload = json.load(sys.stdin)
home = os.environ["HOME"]
print(json.dumps(payload), file=open(f"{home}/payloads.jsonl", "a"))
key = f"{payload['hook_event_name']} {payload.get('tool_name', '')}".strip()
print(json.dumps(json.load(open(f"{home}/answers.json")).get(key, {})))
"""


@pytest.fixture
def opencode(world):
    world.run("workban", "init", "--agents", "opencode")

    def run(script, *more, folder="", **options):
        options = {"home": world.home, "path": [str(world.bin)], "args": [*DEFAULT_ARGS, *more]} | options
        return run_session(world.repo / folder, script, **options)

    return run


def bash(command, **more):
    return {"name": "bash", "input": {"command": command, **more}}


def write(name):
    return {"name": "write", "input": {"filePath": name, "content": "x\n"}}


def patch(name):
    return {"name": "apply_patch", "input": {"patchText": f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch"}}


def written(world):
    return sorted(path.name for path in world.repo.rglob("*.txt"))


def briefings(session):
    return "".join(session.hook_context).count("workban project shop")


def tokens(world):
    total = json.loads(world.run("workban", "usage", "show", "--json"))["total"]
    return [total[key] for key in ("input", "output", "cache_read", "cache_write")]


def test_briefing_repair_deny_start_and_write(world, opencode):
    (world.repo / RULE).unlink()
    first = opencode([write("early.txt"), bash("echo x > early-shell.txt")])
    assert briefings(first) == 1
    assert f"repaired {RULE}" in "".join(first.hook_context)
    assert written(world) == []

    start = re.search(r"`(workban task create [^`]*)`", first.tool_results[0]["content"])[1]
    opencode([bash(start), write("during.txt")], "--session", first.session_id)
    assert written(world) == ["during.txt"]
    eventually(lambda: world.show(1)["agent_state"], "ended")
    assert (world.show(1)["client"], world.show(1)["session"]) == ("opencode", first.session_id)
    assert world.doctor("opencode-guard")["status"] == "ok"


def test_a_subagent_starts_the_task_of_its_session(world, opencode):
    (world.repo / "src").mkdir()
    script = [patch("early.txt"), bash("touch ../up.txt", workdir="src"), SUBAGENT, bash(START), patch("sub.txt")]
    opencode([*script, {"text": "Written."}, patch("main.txt")], model_name=PATCH_MODEL)
    assert written(world) == ["main.txt", "sub.txt"]


def test_with_both_scopes_all_counts_once_and_a_fork_adds_only_its_own(world, opencode):
    world.run("workban", "init", "--global", "--yes", "--agents", "opencode")
    (world.bin / "generate").write_text("#!/bin/sh\necho x > made.txt\n")
    (world.bin / "generate").chmod(0o755)
    usage = {"input": 100, "cached": 40, "output": 7, "thoughts": 2}
    session = opencode([bash("generate") | {"usage": usage}, SUBAGENT, {"text": "Nothing to do."}])
    assert briefings(session) == 1
    assert session.tool_results[0]["content"].count("made.txt") == 1
    eventually(lambda: tokens(world), [90, 22, 40, 0])

    opencode([], "--session", session.session_id, "--fork")
    eventually(lambda: tokens(world), [100, 27, 40, 0])


@pytest.mark.parametrize("permission", [{"bash": "ask"}, "ask"])
def test_the_leave_to_start_keeps_the_users_question(world, opencode, permission):
    (world.home / ".config/opencode").mkdir(parents=True)
    (world.home / ".config/opencode/opencode.json").write_text(json.dumps({"permission": permission}))
    opencode([bash(START), bash("touch unasked.txt")], args=[])
    assert world.show(1)["title"] == "Cart"
    assert written(world) == []


def test_the_states_of_a_run_that_asks_and_then_fails(world, opencode):
    recorder = "payload=$(cat); echo $payload >> ~/events.jsonl; echo $payload | workban hook"
    hooks = world.repo / HOOKS
    hooks.write_text(hooks.read_text().replace("workban hook", recorder))
    world.run("sh", "-c", "sed -i '1i keep = [\"opencode-hooks\"]' .workban.toml")
    opencode([bash("true"), {"status": 400}], env={"OPENCODE_PERMISSION": '{"bash": "ask"}'})

    events = [json.loads(line)["hook_event_name"] for line in (world.home / "events.jsonl").read_text().splitlines()]
    assert events.index("PermissionRequest") < events.index("PermissionReply") < events.index("StopFailure")
    assert "Stop" not in events
    assert events[-1] == "SessionEnd"


def test_its_own_files_need_a_task(world, opencode):
    before = (world.repo / PLUGIN).read_text()
    session = opencode([write(PLUGIN), write(HOOKS), write("opencode.json"), bash("rm -r .opencode")])
    assert [call["is_error"] for call in session.tool_results] == [True] * 4
    assert (world.repo / PLUGIN).read_text() == before


def test_a_missing_or_hanging_workban_stops_nothing(world, opencode):
    (world.bin / "workban").unlink()
    assert opencode([write("missing.txt")]).exit_code == 0

    hanging = {"hooks": [{"type": "command", "command": "exec sleep 600", "timeout": 1}]}
    (world.repo / HOOKS).write_text(json.dumps({"hooks": {"PreToolUse": [hanging], "PostToolUse": 7}}))
    session = opencode([write("hanging.txt")])
    assert not session.tool_results[0]["is_error"]
    assert written(world) == ["hanging.txt", "missing.txt"]


def test_foreign_groups_leave_the_guard_on_and_a_broken_file_is_named(world, opencode):
    settings = json.loads((world.repo / HOOKS).read_text())
    mark = [{"type": "command", "command": "touch ~/marked"}]
    settings["hooks"]["PreToolUse"] += [{"matcher": "*", "hooks": mark}, {"matcher": "(", "hooks": mark}, {}, None]
    (world.repo / HOOKS).write_text(json.dumps(settings))
    opencode([write("early.txt")])
    assert written(world) == []
    assert (world.home / "marked").exists()

    (world.repo / HOOKS).write_text("<<<<<<< HEAD\n")
    assert "guard and hooks are off" in json.dumps(opencode([]).requests)


def test_a_warning_comes_with_the_result(world, opencode):
    with (world.repo / ".workban.toml").open("a") as config:
        config.write('\n[guard]\nmode = "warn"\n')
    session = opencode([write("a.txt"), write("b.txt")])
    assert written(world) == ["a.txt", "b.txt"]
    assert ["workban task create" in call["content"] for call in session.tool_results] == [True, False]


def test_what_a_custom_tool_writes_is_audited(world, opencode):
    tool = world.repo / ".opencode/tools/stamp.js"
    tool.parent.mkdir()
    tool.write_text(CUSTOM_TOOL)
    session = opencode([{"name": "stamp", "input": {}}])
    assert written(world) == ["stamp.txt"]
    assert "stamp.txt" in session.tool_results[0]["content"]


def test_formatters_leave_the_plugin_alone(world, opencode):
    world.run("prettier", "--write", "--no-semi", "--single-quote", "--use-tabs", ".opencode")
    world.run("biome", "check", "--write", ".opencode")
    world.run("workban", "check")


def test_a_packs_hooks(world, opencode):
    def context(text):
        return {"hookSpecificOutput": {"additionalContext": text}}

    events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"]
    events += ["SubagentStart", "SubagentStop", "Stop", "SessionEnd"]
    handlers = [{"hooks": [{"type": "command", "command": "python3 ${CLAUDE_PLUGIN_ROOT}/hook.py", "timeout": 30}]}]
    pack = world.repo / ".workban/packs/team"
    (pack / "hooks").mkdir(parents=True)
    (pack / "hooks/hooks.json").write_text(json.dumps({"hooks": dict.fromkeys(events, handlers)}))
    (pack / "hook.py").write_text(HOOK_SCRIPT)
    world.run("workban", "pack", "new", "team", "--yes")
    changed = {"file_path": str(world.repo / "changed.txt"), "content": "x"}
    answers = {event: context(f"MARK_{event}") for event in ("SessionStart", "UserPromptSubmit", "SubagentStart")}
    answers["PreToolUse Write"] = {"hookSpecificOutput": {"updatedInput": changed, "additionalContext": "MARK_early"}}
    answers["PreToolUse Read"] = {"decision": "block", "reason": "MARK_denied"}
    answers["PostToolUseFailure Bash"] = context("MARK_failed")
    (world.home / "answers.json").write_text(json.dumps(answers))

    read = {"name": "read", "input": {"filePath": "AGENTS.md"}}
    session = opencode([bash(START), write("asked.txt"), read, bash("exit 3"), SUBAGENT, {"text": "Nothing."}])
    assert written(world) == ["changed.txt"]
    for call, mark in zip(session.tool_results[1:], ["MARK_early", "MARK_denied", "MARK_failed"], strict=False):
        assert mark in call["content"]
    assert re.findall(r"MARK_\w+", " ".join(session.hook_context)) == ["MARK_SessionStart", "MARK_UserPromptSubmit"]
    assert "MARK_SubagentStart" in json.dumps(session.requests)

    payloads = [json.loads(line) for line in (world.home / "payloads.jsonl").read_text().splitlines()]
    seen = [payload["hook_event_name"] for payload in payloads]
    assert {event: seen.count(event) for event in events} == dict.fromkeys(events, 1) | {
        "PreToolUse": 5,
        "PostToolUse": 3,
    }
    assert payloads[0]["source"] == "startup"
    assert {payload["session_id"] for payload in payloads} == {session.session_id}
    assert {"file_path": str(world.repo / "AGENTS.md")} in [payload.get("tool_input") for payload in payloads]
