"""The guard's warning reaches the model in each real client, once in a turn, and approves nothing."""

import json
import re

import pytest

import drive_claude
import drive_copilot
import drive_gemini
from drive_codex import Codex, ScriptedModel

AGENTS = "claude,codex,gemini,copilot"


@pytest.fixture(params=['"tasks", "guard", "reporting"', '"tasks", "guard"'], ids=["reporting", "no reporting"])
def world(world, request):
    """Both scopes have the hooks. Without reporting, none runs for a prompt."""
    (world.repo / ".workban.toml").write_text(
        f'project = "shop"\nmodules = [{request.param}]\n[guard]\nmode = "warn"\n'
    )
    world.run("workban", "init", "--agents", AGENTS)
    if "reporting" in request.param:
        world.run("workban", "init", "--global", "--yes", "--agents", AGENTS)
    return world


def warned_of(sent):
    return re.findall(r"would change (\w\.txt)", json.dumps(sent))


def check_two_turns(world, turn):
    """`turn` writes two files, and returns the session's id and all that the model has been sent."""
    session, sent = turn(["a.txt", "b.txt"], None)
    assert warned_of(sent) == ["a.txt"]
    _, sent = turn(["c.txt", "d.txt"], session)
    # Copilot CLI does not keep the first warning in a resumed session.
    assert warned_of(sent) in (["a.txt", "c.txt"], ["c.txt"])
    assert len(list(world.repo.glob("*.txt"))) == 4

    if "reporting" in (world.repo / ".workban.toml").read_text():
        world.run("workban", "usage", "flush")
        records = [json.loads(line) for line in world.run("workban", "export").splitlines()]
        assert [(it["guarded"], it["unchecked"]) for it in records if "heard_at" in it] == [(True, 4)]


def run(driver, world, script, session, **options):
    args = [*driver.DEFAULT_ARGS, *(["--resume", session] if session else [])]
    done = driver.run_session(world.repo, script, home=world.home, path=[str(world.bin)], args=args, **options)
    return done.session_id, done.requests[-1]


def claude_writes(world, names):
    return [{"name": "Write", "input": {"file_path": str(world.repo / name), "content": "x"}} for name in names]


def copilot_writes(world, names):
    return [{"name": "create", "input": {"path": str(world.repo / name), "file_text": "x"}} for name in names]


def test_claude(world):
    check_two_turns(world, lambda names, session: run(drive_claude, world, claude_writes(world, names), session))


def test_claude_still_asks_for_permission(world):
    script, args = claude_writes(world, ["a.txt"]), ["--permission-mode", "default"]
    session = drive_claude.run_session(world.repo, script, home=world.home, path=[str(world.bin)], args=args)
    assert session.tool_results[0]["is_error"]
    assert not (world.repo / "a.txt").exists()


def test_codex(world):
    codex = Codex(world.home, [str(world.bin)])
    codex.trust_project(world.repo)
    codex.approve_hooks(world.repo)

    def turn(names, session):
        first, second = (f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n" for name in names)
        script = [{"patch": first}, {"shell": f"apply_patch <<'EOF'\n{second}EOF"}]
        done = codex.run(world.repo, ScriptedModel(script), args=["resume", session] if session else [])
        return done["session_id"], done["hook_context"]

    check_two_turns(world, turn)


def test_gemini(world):
    def turn(names, session):
        script = [{"name": "write_file", "input": {"file_path": name, "content": "x"}} for name in names]
        return run(drive_gemini, world, script, session)

    check_two_turns(world, turn)


def test_copilot(world):
    (world.home / ".copilot").mkdir(exist_ok=True)
    (world.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(world.repo)]}))

    def turn(names, session):
        return run(drive_copilot, world, copilot_writes(world, names), session, trust=False)

    check_two_turns(world, turn)
