"""The real GitHub Copilot CLI against a scripted model."""

import json
import re

import pytest

from conftest import eventually
from drive_copilot import DEFAULT_ARGS, PATCH_MODEL, run_session

RULE = ".claude/rules/workban.md"
HOOKS = ".github/hooks/workban.json"


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """The client unpacks itself here once, rather than into each home."""
    return tmp_path_factory.mktemp("copilot")


@pytest.fixture
def copilot(world, cache):
    write_json(world.home / ".copilot/config.json", {"trustedFolders": [str(world.repo)]})

    def run(script, resume=None, env=None, trust=False, **options):
        args = [*DEFAULT_ARGS, *(["--resume", resume] if resume else [])]
        options |= {"home": world.home, "path": [str(world.bin)], "args": args, "trust": trust}
        return run_session(world.repo, script, env={"XDG_CACHE_HOME": str(cache), **(env or {})}, **options)

    return run


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def bash(command):
    return {"name": "bash", "input": {"command": command, "description": "Work"}}


def create(world, name):
    return {"name": "create", "input": {"path": str(world.repo / name), "file_text": "x\n"}}


def patch(name):
    return {"name": "apply_patch", "input": f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n"}


def subagent(prompt, script):
    job = {"name": "helper", "agent_type": "general-purpose", "description": "Help", "prompt": prompt, "mode": "sync"}
    return {"name": "task", "input": job, "script": script}


def written(world):
    return sorted(path.name for path in world.repo.glob("*.txt"))


def named_start(call):
    return bash(re.search(r"`(workban task create [^`]*)`", call["content"])[1])


@pytest.mark.parametrize("own_hooks", [False, True], ids=["through Claude Code's hooks", "with three sets of hooks"])
def test_story(world, copilot, own_hooks):
    if own_hooks:
        world.run("workban", "init", "--agents", "copilot")
        world.run("workban", "init", "--global", "--agents", "copilot")
    (world.repo / RULE).unlink()
    (world.bin / "generate").write_text("#!/bin/sh\necho x > made.out\n")
    (world.bin / "generate").chmod(0o755)

    first = copilot([bash("generate"), create(world, "early.txt"), bash("echo x > shell.txt")])
    briefing, audit = first.hook_context
    assert briefing.count("workban project") == 1
    assert f"repaired {RULE}" in briefing
    assert "--agent copilot" in briefing
    assert audit.count("made.out") == 1
    assert first.tool_results[0]["content"].count("made.out") == 1
    assert [call["content"].count("would change") for call in first.tool_results] == [0, 1, 1]

    write = create(world, "during.txt") | {"usage": [100, 40, 7, 0]}
    copilot([named_start(first.tool_results[-1]), write], resume=first.session_id)
    assert written(world) == ["during.txt"]
    eventually(lambda: world.show(1)["agent_state"], "ended")
    # All three responses of that turn count, also the one that started the task.
    eventually(lambda: world.show(1)["tokens"], {"input": 80, "output": 17, "cache_read": 40, "cache_write": 0})


@pytest.mark.parametrize(
    "trust", [{"trust": True}, {"env": {"COPILOT_ALLOW_ALL": "true"}}, {}], ids=["flag", "variable", "none"]
)
def test_each_start_is_answered_once_however_it_is_trusted(world, copilot, trust):
    write_json(world.home / ".copilot/config.json", {"trustedFolders": []})
    world.run("workban", "init", "--agents", "copilot")
    world.run("workban", "init", "--global", "--agents", "copilot")
    (world.bin / "generate").write_text("#!/bin/sh\necho x > made.out\n")
    (world.bin / "generate").chmod(0o755)

    first = copilot([bash("generate"), create(world, "early.txt")], **trust)
    audit, deny = (call["content"] for call in first.tool_results)
    assert json.dumps(first.requests[0]).count("workban project") == 1
    assert audit.count("made.out") == deny.count("would change") == 1

    # The client does not take the flag with `--resume`.
    for _ in range(2):
        resumed = copilot([], resume=first.session_id, env=trust.get("env"))
    assert "".join(resumed.hook_context).count("workban project") == 3


def test_a_nested_subagent_starts_a_task_for_the_session(world, copilot):
    def nested(script):
        return [subagent("Outer job.", [subagent("Inner job.", script)])]

    first = copilot(nested([patch("early.txt")]), model_name=PATCH_MODEL)
    script = nested([named_start(first.tool_results[-1]), patch("inner.txt")])
    copilot([*script, patch("main.txt")], resume=first.session_id, model_name=PATCH_MODEL)
    assert written(world) == ["inner.txt", "main.txt"]


OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}
# The keys under which the client turns the two handlers of the guard off.
OWN_GUARD = "7e82bc0a3cfe605d02fffa0234d37427662f84cf3f489c0b979ecc439dfe0520"
CLAUDE_GUARD = "8fcd4ab12c640864c54f36bf3e951f0a0b6d8baa892ab359490459d3857ef610"
UNTRUSTED = {"../.copilot/config.json": {"trustedFolders": []}}


@pytest.mark.parametrize(
    ("files", "env", "is_guarded"),
    [
        ({}, {}, True),
        (UNTRUSTED, {}, False),
        (UNTRUSTED, {"COPILOT_ALLOW_ALL": "true"}, True),
        ({HOOKS: "// workban hook\n{}"}, {}, True),
        ({HOOKS: "// workban hook\n{}", ".claude/settings.json": {}}, {}, False),
        ({"../.copilot/settings.json": {"disabledHooks": [OWN_GUARD]}}, {}, True),
        ({"../.copilot/settings.json": {"disabledHooks": [OWN_GUARD, CLAUDE_GUARD]}}, {}, False),
        ({".claude/settings.local.json": OFF}, {}, False),
        ({".claude/settings.local.json": OFF, ".github/copilot/settings.json": ON}, {}, True),
        ({".github/copilot/settings.json": "// Ours\n" + json.dumps(OFF)}, {}, True),
        ({"../.copilot/settings.json": OFF}, {}, True),
    ],
)
def test_doctor_agrees_with_the_client(world, copilot, files, env, is_guarded):
    world.run("workban", "init", "--agents", "copilot")
    config = world.repo / ".workban.toml"
    config.write_text("auto_update = false\n" + config.read_text())
    for name, content in files.items():
        write_json(world.repo / name, content)
    world.env |= env

    assert world.doctor("copilot-guard")["status"] == ("ok" if is_guarded else "fail")
    copilot([create(world, "a.txt")], env=env)
    assert written(world) == ([] if is_guarded else ["a.txt"])
