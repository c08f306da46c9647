"""The real Gemini CLI against a scripted model."""

import json
import re

import pytest

from conftest import eventually
from drive_gemini import DEFAULT_ARGS, USER_SETTINGS, run_session


def shell(command):
    return {"name": "run_shell_command", "input": {"command": command}}


def write(name):
    return {"name": "write_file", "input": {"file_path": name, "content": "x\n"}}


def run(world, script, args=DEFAULT_ARGS, env=None):
    session = run_session(world.repo, script, home=world.home, path=[str(world.bin)], args=args, env=env)
    assert session.exit_code == 0, session.stderr
    return session


def test_gemini(world):
    """Repaired and briefed, denied twice, and allowed once it has run the command that the deny names."""
    (world.repo / ".gemini").mkdir()
    (world.repo / ".gemini/settings.json").write_text('{\n  "context": {"fileName": "TEAM.md"} // ours\n}\n')
    (world.repo / "TEAM.md").write_text("TEAM RULES\n")
    world.run("workban", "init", "--agents", "gemini")
    world.run("workban", "init", "--global", "--yes", "--agents", "gemini")
    (world.repo / "GEMINI.md").unlink()

    first = run(world, [write("early.txt"), shell("echo x > shell.txt")])
    [briefing] = first.hook_context
    assert "repaired GEMINI.md" in briefing
    assert all("no task In Progress" in call["content"] for call in first.tool_results)
    start = re.search(r"`(workban task create [^`]*)`", first.tool_results[-1]["content"])[1]
    assert start in briefing

    # This mode approves edits and no shell command, so only workban's policy lets the start run.
    script = [shell(start), write("during.txt") | {"usage": {"input": 100, "cached": 40, "output": 7}}]
    second = run(world, script, ["--approval-mode", "auto_edit", "--resume", first.session_id])
    assert [path.name for path in world.repo.glob("*.txt")] == ["during.txt"]
    sent = json.dumps(second.requests[0])
    assert all(text in sent for text in ("TEAM RULES", "Work from a task", "<name>workban</name>"))

    def tokens():
        report = world.run("workban", "usage", "show", "--json", "--session", first.session_id)
        return [json.loads(report)["total"][count] for count in ("input", "output", "cache_read")]

    eventually(lambda: world.show(1)["agent_state"], "ended")
    eventually(tokens, [110, 32, 40])


@pytest.mark.parametrize("sign", [{"GITHUB_SHA": "abc"}, {"SURFACE": "Github"}], ids=["GITHUB_SHA", "SURFACE"])
def test_a_run_in_github_actions_gets_its_task(world, sign):
    world.run("workban", "init", "--agents", "gemini")
    world.run("workban", "task", "create", "Add a cart")
    env = sign | {"WORKBAN_TASK": "1"}

    session = run(world, [write("a.txt"), shell("env"), shell("workban task move 1 testing")], env=env)
    assert (world.repo / "a.txt").exists()
    assert "WORKBAN_" not in session.tool_results[1]["content"]
    assert world.show(1)["status"] == "testing"
    assert world.doctor("gemini-variables", **env)["status"] == "ok"


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_server_is_reached_through_a_proxy_in_github_actions(world, is_listed):
    """Nothing listens at the board's address. A server takes a proxy's requests as its own, so it stands in for one."""
    token = world.run("workban", "token", "create", "dev").split()[0]
    with world.listening("serve", "--listen", "127.0.0.1:0") as proxy:
        # The client must not send its own requests there.
        server, route = "http://localhost:1", {"all_proxy": proxy, "no_proxy": "127.0.0.1"}
        world.run("workban", "login", server, "--token-stdin", stdin=token, **route)
        world.run("workban", "init", "--agents", "gemini", "--server", server, **route)
        world.run("workban", "task", "create", "Add a cart", **route)
        if is_listed:
            security = USER_SETTINGS["security"] | {"environmentVariableRedaction": {"allowed": list(route)}}
            (world.home / ".gemini").mkdir()
            (world.home / ".gemini/settings.json").write_text(json.dumps({"security": security}))
        env = route | {"GITHUB_SHA": "abc", "WORKBAN_TASK": "1"}

        session = run(world, [shell("workban task show 1")], env=env)
        assert "workban started task 1" in session.hook_context[0]
        assert ("Add a cart" in session.tool_results[0]["content"]) == is_listed
        assert world.doctor("gemini-variables", **env)["status"] == ("ok" if is_listed else "warn")


def replace(name):
    change = {"file_path": name, "instruction": "Change it", "old_string": "x", "new_string": "y"}
    return {"name": "replace", "input": change}


@pytest.mark.parametrize("folder", [None, "docs/plans"], ids=["default", "configured"])
def test_plans_are_free(world, folder):
    world.run("workban", "init", "--agents", "gemini")
    if folder:
        (world.home / ".gemini").mkdir()
        general = USER_SETTINGS["general"] | {"plan": {"directory": folder}}
        (world.home / ".gemini/settings.json").write_text(json.dumps({"general": general}))

    session = run(world, [write("plan.md"), replace("plan.md"), write("./other.md")], ["--approval-mode", "plan"])
    assert [call["is_error"] for call in session.tool_results] == [False] * 3, session.tool_results
    [plans] = [world.repo / folder] if folder else world.home.glob(".gemini/**/plans")
    assert {path.name: path.read_text() for path in plans.iterdir()} == {"plan.md": "y\n", "other.md": "x\n"}

    if folder:
        run(world, [write(f"{folder}/third.md")])
        assert (plans / "third.md").exists()


def test_a_name_that_a_plan_could_have_is_denied_outside_plan_mode(world):
    world.run("workban", "init", "--agents", "gemini")
    (world.repo / "docs").mkdir()
    for name in ("README.md", "docs/guide.md"):
        (world.repo / name).write_text("x, as it was\n")
    world.run("git", "add", "-A")
    world.run("git", "commit", "-qm", "Add docs")

    script = [write("plan.md"), write("plans/a.md"), write("README.md"), replace("guide.md")]
    script += [write("long.md") | {"input": {"content": "x" * 200_000, "file_path": "long.md"}}]
    session = run(world, script)
    assert all(call["is_error"] and "no task In Progress" in call["content"] for call in session.tool_results)
    assert world.run("git", "status", "--porcelain") == ""
    assert not (world.repo / "plans").exists()
