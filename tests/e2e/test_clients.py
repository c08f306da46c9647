"""The real Claude Code and Codex, in their default settings, against a scripted model."""

import json

import pytest

from conftest import eventually
from drive_claude import run_session
from drive_codex import Codex, ScriptedModel

RULE = ".claude/rules/workban.md"
START = 'workban task create "Add a cart" --start'


@pytest.fixture(params=["local", "server"])
def world(world, request):
    if request.param == "local":
        yield world
        return
    token = world.run("workban", "token", "create", "dev").split()[0]
    with world.listening("serve", "--listen", "127.0.0.1:0") as server:
        world.run("workban", "login", server, "--token-stdin", stdin=token)
        world.run("workban", "init", "--server", server)
        yield world


def check_story(world, context, outputs, flag):
    """Repaired at the start, denied twice, allowed under a task, and denied again once that is on Testing."""
    assert f"repaired {RULE}" in context
    assert [path.name for path in world.repo.glob("*.txt")] == ["during.txt"]
    assert all("no task In Progress" in output for output in outputs[:2])
    assert f"`workban task start 1{flag}`" in outputs[-1]
    eventually(lambda: world.show(1)["tokens"]["output"] > 0, True)


def test_claude(world):
    def write(name):
        return {"name": "Write", "input": {"file_path": str(world.repo / name), "content": "x\n"}}

    def bash(command):
        return {"name": "Bash", "input": {"command": command}}

    (world.repo / RULE).unlink()
    script = [write("early.txt"), bash("echo x > shell.txt"), bash(START), write("during.txt")]
    script += [bash("workban task move 1 testing"), write("late.txt")]
    session = run_session(world.repo, script, home=world.home, path=[str(world.bin)])
    check_story(world, "".join(session.hook_context), [call["content"] for call in session.tool_results], "")


@pytest.mark.parametrize("world", ["local"], indirect=True)
@pytest.mark.parametrize(
    ("way", "names_the_way_out", "gets_a_task"),
    [
        ("none", True, False),
        ("trusted parent", True, False),
        ("flag", True, True),
        ("user scope", False, True),
        ("local settings", False, True),
        ("committed local settings", True, False),
        ("trust", False, True),
        ("trusted main checkout", False, True),
    ],
)
def test_headless_claude_in_a_fresh_clone(world, way, names_the_way_out, gets_a_task):
    args, directory = ["--permission-mode", "acceptEdits"], world.repo
    (world.home / ".claude").mkdir()
    trusted = world.home if way == "trusted parent" else world.repo
    projects = {str(trusted): {"hasTrustDialogAccepted": "trust" in way}}
    (world.home / ".claude/.claude.json").write_text(json.dumps({"projects": projects}))
    if way == "flag":
        args += ["--allowedTools", "Bash(workban task *)"]
    elif way == "user scope":
        world.run("workban", "init", "--global", "--yes")
    elif way.endswith("local settings"):
        (world.repo / ".claude/settings.local.json").write_text('{"permissions": {"allow": ["Bash(workban:*)"]}}')
        if way.startswith("committed"):
            world.run("git", "add", "-f", ".claude")
            world.run("git", "commit", "-qm", "Share the local settings")
    elif way == "trusted main checkout":
        directory = world.home / "other"
        world.run("git", "worktree", "add", "-q", str(directory))

    write = {"name": "Write", "input": {"file_path": str(directory / "a.txt"), "content": "x"}}
    script = [write, {"name": "Bash", "input": {"command": START}}, write]
    session = run_session(directory, script, home=world.home, path=[str(world.bin)], args=args)
    assert (directory / "a.txt").exists() == gets_a_task

    verdict = world.doctor("claude-guard", directory, CLAUDE_CONFIG_DIR=str(world.home / ".claude"))
    assert verdict["status"] == "ok"
    for text in (verdict["message"], session.tool_results[0]["content"]):
        assert ('--allowedTools "Bash(workban task *)"' in text) == names_the_way_out


def test_headless_claude_does_the_task_that_it_is_given(world):
    """This is the recipe in docs/board.md."""
    world.run("workban", "task", "create", "Add a cart")
    script = [{"name": "Write", "input": {"file_path": str(world.repo / "a.txt"), "content": "x"}}]
    script += [{"name": "Bash", "input": {"command": "workban task move 1 testing"}}]
    args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(workban task *)"]
    run_session(world.repo, script, home=world.home, path=[str(world.bin)], args=args, env={"WORKBAN_TASK": "1"})
    assert (world.repo / "a.txt").exists()
    assert world.show(1)["status"] == "testing"


def test_codex(world):
    def patch(name):
        return {"patch": f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n", "usage": [100, 40, 7, 0]}

    codex = Codex(world.home, [str(world.bin)])
    codex.trust_project(world.repo)
    assert world.doctor("codex-approval")["status"] == "fail"
    codex.approve_hooks(world.repo)
    assert world.doctor("codex-approval")["status"] == "ok"
    (world.repo / RULE).unlink()
    script = [patch("early.txt"), {"shell": "echo x > shell.txt"}, {"shell": f"{START} --agent codex"}]
    script += [patch("during.txt"), {"shell": "workban task move 1 testing --agent codex"}, patch("late.txt")]
    session = codex.run(world.repo, ScriptedModel(script))
    outputs = [call["output"] for call in session["tool_results"]]
    check_story(world, "".join(session["hook_context"]), outputs, " --agent codex")


def test_a_write_within_codexs_sandbox_says_to_run_it_alone(world):
    codex = Codex(world.home, [str(world.bin)])
    codex.trust_project(world.repo)
    session = codex.run(world.repo, ScriptedModel([{"shell": f"{START} --agent codex 2>&1 | cat"}]))
    assert "run this command on its own" in session["tool_results"][0]["output"]
