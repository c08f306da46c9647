"""The real Claude Code and Codex, in their default settings, against a scripted model."""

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
    token = world.run("workban", "token", "create", "dev")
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
