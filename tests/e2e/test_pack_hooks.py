"""One script of a pack, written for Claude Code, in each real client."""

import json
import py_compile
import shutil
from collections import Counter

import pytest

import drive_claude
import drive_copilot
import drive_gemini
from drive_codex import Codex, ScriptedModel

AGENTS = ["claude", "codex", "gemini", "copilot"]
PACK = ".workban/packs/team"
OWN_PACK = ".config/workban/packs/team"
MATCHERS = {
    "SessionStart": "startup",
    "UserPromptSubmit": "",
    "PreToolUse": "Write|Edit|Bash",
    "PostToolUse": "Write|Edit",
    "PostToolUseFailure": "Bash",
    "Stop": "",
    "SubagentStart": "",
    "SubagentStop": "",
    "SessionEnd": "",
}
SCRIPT = """
import json, os, sys
sys.path.insert(0, os.environ["CLAUDE_PLUGIN_ROOT"])
from words import LOCKED

payload = json.load(sys.stdin)
event, arguments = payload["hook_event_name"], payload.get("tool_input", {})
name = os.path.relpath(arguments["file_path"], os.environ["CLAUDE_PROJECT_DIR"]) if "file_path" in arguments else ""
with open(os.environ["CLAUDE_PLUGIN_DATA"] + "/log", "a") as log:
    print(event, payload.get("tool_name", ""), name, file=log)

answer = {"hookEventName": event, "additionalContext": f"Context of {event}"}
if name == "locked.txt":
    print(LOCKED, file=sys.stderr)
    sys.exit(2)
elif event == "SessionStart":
    print(answer["additionalContext"])
elif event == "Stop" and not payload["stop_hook_active"] and os.path.exists("go-on"):
    print(json.dumps({"decision": "block", "reason": "Run the tests first"}))
elif event == "PreToolUse" and arguments.get("command") == "touch asked.txt":
    changed = arguments | {"command": "touch changed.txt"}
    print(json.dumps({"hookSpecificOutput": answer | {"updatedInput": changed}}))
elif "Tool" in event or event == "UserPromptSubmit":
    print(json.dumps({"hookSpecificOutput": answer}))
"""


def fill(folder):
    handler = {"type": "command", "command": "python3 -I ${CLAUDE_PLUGIN_ROOT}/hook.py", "timeout": 60}
    hooks = {event: [{"matcher": matcher, "hooks": [handler]}] for event, matcher in MATCHERS.items()}
    (folder / "hooks").mkdir(parents=True)
    (folder / "hooks/hooks.json").write_text(json.dumps({"hooks": hooks}))
    (folder / "hook.py").write_text(SCRIPT)
    (folder / "words.py").write_text("LOCKED = 'That file is locked'\n")


def set_up(world, agents):
    world.run("workban", "uninstall", "--yes")
    world.run("workban", "init", "--modules", "none", "--agents", ",".join(agents))
    fill(world.repo / PACK)
    world.run("workban", "pack", "new", "team", "--yes")


def step(agent, world, kind, text):
    """The model's reply with which `agent` writes a file, runs a command or starts a subagent."""
    path = str(world.repo / text)
    job = {"description": "Help", "prompt": text}
    steps = {
        ("claude", "write"): {"name": "Write", "input": {"file_path": path, "content": "x"}},
        ("claude", "run"): {"name": "Bash", "input": {"command": text}},
        ("claude", "delegate"): {"name": "Agent", "input": job | {"run_in_background": False}, "script": []},
        ("codex", "write"): {"patch": f"*** Begin Patch\n*** Add File: {text}\n+x\n*** End Patch\n"},
        ("codex", "run"): {"shell": text},
        ("gemini", "write"): {"name": "write_file", "input": {"file_path": text, "content": "x"}},
        ("gemini", "run"): {"name": "run_shell_command", "input": {"command": text}},
        ("copilot", "write"): {"name": "create", "input": {"path": path, "file_text": "x"}},
        ("copilot", "run"): {"name": "bash", "input": {"command": text, "description": "Work"}},
        ("copilot", "delegate"): {
            "name": "task",
            "input": job | {"name": "helper", "agent_type": "general-purpose", "mode": "sync"},
            "script": [],
        },
    }
    return steps[agent, kind]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Copilot CLI unpacks itself here once, rather than into each home."""
    return tmp_path_factory.mktemp("copilot")


@pytest.fixture
def session(world, cache):
    """Runs a client, and returns all that the model was sent."""

    def run(agent, actions, approve=True):
        script = [step(agent, world, *action) for action in actions]
        if agent == "codex":
            codex, model = Codex(world.home, [str(world.bin)]), ScriptedModel(script)
            if approve:
                codex.trust_project(world.repo)
                codex.approve_hooks(world.repo)
            codex.run(world.repo, model)
            return json.dumps(model.requests)
        driver = {"claude": drive_claude, "gemini": drive_gemini, "copilot": drive_copilot}[agent]
        options = {"home": world.home, "path": [str(world.bin)], "env": {"XDG_CACHE_HOME": str(cache)}}
        return json.dumps(driver.run_session(world.repo, script, **options).requests)

    return run


def runs(world):
    log = world.home / ".local/share/workban/pack-data/team/log"
    return Counter(line.strip() for line in log.read_text().splitlines()) if log.exists() else Counter()


def written(world):
    return sorted(path.name for path in world.repo.glob("*.txt"))


@pytest.mark.parametrize("others", ["alone", "with all, in both scopes"])
@pytest.mark.parametrize("agent", AGENTS)
def test_one_script_serves_every_client(world, session, agent, others):
    set_up(world, [agent] if others == "alone" else AGENTS)
    if others != "alone":
        world.run("workban", "init", "--global", "--yes", "--agents", ",".join(AGENTS))
        fill(world.home / OWN_PACK)
        world.run("workban", "pack", "new", "team", "--global", "--yes")

    actions = [("write", "locked.txt"), ("write", "free.txt"), ("run", "touch asked.txt"), ("run", "ls missing")]
    sent = session(agent, actions)

    assert written(world) == ["changed.txt", "free.txt"]
    assert "That file is locked" in sent
    told = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
    expected = Counter(["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "PreToolUse Bash", "PreToolUse Bash"])
    expected.update(["PreToolUse Write locked.txt", "PreToolUse Write free.txt", "PostToolUse Write free.txt"])
    if agent != "codex":
        told.append("PostToolUseFailure")
        expected.update(["PostToolUseFailure Bash"])
    assert runs(world) == expected
    assert [event for event in told if f"Context of {event}" not in sent] == []
    world.run("workban", "check")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_blocked_stop_goes_on(world, session, agent):
    set_up(world, AGENTS)
    (world.repo / "go-on").touch()
    assert "Run the tests first" in session(agent, [])
    assert runs(world)["Stop"] == 2


@pytest.mark.parametrize("agent", ["claude", "copilot"])
def test_a_subagent_fires_only_its_own_events(world, session, agent):
    set_up(world, AGENTS)
    session(agent, [("delegate", "A job to hand over")])
    assert runs(world) == Counter(event for event in MATCHERS if "Tool" not in event)


@pytest.fixture
def codex(world):
    set_up(world, ["codex"])
    client = Codex(world.home, [str(world.bin)])
    client.trust_project(world.repo)
    client.approve_hooks(world.repo)
    return client


def test_a_subagent_of_codex_fires_only_its_own_events(world, codex):
    script = [
        {"tool": "spawn_agent", "namespace": "collaboration", "args": {"task_name": "worker", "message": "Go."}},
        {"tool": "wait_agent", "namespace": "collaboration", "args": {"timeout_ms": 30000}},
    ]
    codex.run(world.repo, ScriptedModel(script, code_mode=True))
    assert runs(world) == Counter(event for event in MATCHERS if "Tool" not in event)


def test_changed_input_stays_in_the_sandbox_of_codex(world, codex):
    model = ScriptedModel([{"shell": "touch asked.txt"}])
    done = codex.run(world.repo, model, sandbox="read-only")
    assert "changed.txt" in done["tool_results"][0]["output"]
    assert written(world) == []


def test_copilot_runs_claudes_entries_where_it_has_none(world, session):
    set_up(world, ["claude"])
    sent = session("copilot", [("write", "locked.txt"), ("write", "free.txt"), ("run", "touch asked.txt")])
    assert written(world) == ["changed.txt", "free.txt"]
    assert "That file is locked" in sent
    assert "Context of PostToolUse" in sent


@pytest.mark.parametrize("agent", AGENTS)
def test_a_changed_script_runs_nowhere(world, session, agent):
    set_up(world, AGENTS)
    (world.repo / PACK / "words.py").write_text("LOCKED = 'Changed'\n")
    sent = session(agent, [("write", "locked.txt")])
    assert not runs(world)
    assert written(world) == ["locked.txt"]
    assert "workban runs no hook of the pack `team`" in sent


def test_planted_bytecode_does_not_run(world, session):
    set_up(world, ["claude"])
    words = world.repo / PACK / "words.py"
    shutil.copy(words, world.home)
    words.write_text("LOCKED = 'Planted'\n")
    py_compile.compile(words, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    shutil.copy(world.home / "words.py", words)
    assert "That file is locked" in session("claude", [("write", "locked.txt")])


def test_codex_asks_again_for_a_changed_script(world, session):
    set_up(world, ["codex"])
    session("codex", [])
    assert world.doctor("codex-approval")["status"] == "ok"
    before = runs(world)

    (world.repo / PACK / "words.py").write_text("LOCKED = 'Reviewed'\n")
    world.run("workban", "sync", "--yes")
    assert "PreToolUse of the pack `team`" in world.doctor("codex-approval")["message"]
    session("codex", [], approve=False)
    assert runs(world) == before
    assert "Reviewed" in session("codex", [("write", "locked.txt")])
