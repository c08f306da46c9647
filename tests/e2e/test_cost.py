"""workban's tokens and cost, against what each real client has counted itself."""

import json
from pathlib import Path

import pytest

import drive_claude
import drive_copilot
import drive_gemini
from conftest import eventually
from drive_codex import Codex, ScriptedModel

COUNTS = ("input", "output", "cache_read", "cache_write")
USAGE = {
    "input_tokens": 9000,
    "output_tokens": 3000,
    "cache_read_input_tokens": 50_000,
    "cache_creation_input_tokens": 20_000,
}
FOR_AN_HOUR = {"cache_creation": {"ephemeral_5m_input_tokens": 5000, "ephemeral_1h_input_tokens": 15_000}}
SEARCH = [
    {"name": "WebSearch", "input": {"query": "sales tax"}},
    {"text": "Found.", "usage": {"input_tokens": 30_000, "server_tool_use": {"web_search_requests": 2}}},
]


def total(world):
    return json.loads(world.run("workban", "usage", "show", "--json"))["total"]


def check_tokens(world, wanted):
    """Waits for the background report, and returns the cost."""
    assert sum(wanted) > 0
    eventually(lambda: [total(world)[name] for name in COUNTS], wanted)
    found = total(world)
    assert not found["unpriced"]
    assert found["cost"] > 0
    return found["cost"]


def reply(**usage):
    return {"text": "Done.", "usage": USAGE | usage}


def run_claude(world, script, *args, **options):
    args = ["--allowedTools", "WebSearch", *args]
    session = drive_claude.run_session(world.repo, script, home=world.home, path=[str(world.bin)], args=args, **options)
    assert session.exit_code == 0, session.stderr
    return session


def check_claude(world, session):
    """The client's last result has the totals of the session, with those that it goes on from."""
    result = next(event for event in reversed(session.events) if event["type"] == "result")
    names = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
    tokens = [sum(model[name] for model in result["modelUsage"].values()) for name in names]
    assert check_tokens(world, tokens) == pytest.approx(result["total_cost_usd"], rel=0.01)
    return tokens


@pytest.mark.parametrize("usage", [{}, FOR_AN_HOUR, {"inference_geo": "us"}], ids=["default", "one-hour", "region"])
def test_claude(world, usage):
    check_claude(world, run_claude(world, [reply(**usage)]))


def test_claude_in_fast_mode(world):
    session = run_claude(world, [reply(speed="fast")], "--settings", '{"fastMode": true}')
    assert session.requests[0]["speed"] == "fast"
    check_claude(world, session)


def test_claude_with_a_web_search_and_a_subagent(world):
    subagent = {"name": "Agent", "input": {"description": "Look", "prompt": "Find the rate."}, "script": [reply()]}
    tokens = check_claude(world, run_claude(world, [*SEARCH, subagent, reply()]))
    assert tokens[0] >= 30_000 + 2 * 9000


def test_claude_resumed_forked_and_compacted(world):
    session = run_claude(world, [*SEARCH, reply()])
    check_claude(world, session)
    for prompt, args in [("Go on.", []), ("Go on.", ["--fork-session"]), ("/compact", []), ("Go.", ["--fork-session"])]:
        script = [reply()] if prompt == "/compact" else [*SEARCH, reply()]
        session = run_claude(world, script, "--resume", session.session_id, *args, prompt=prompt)
        check_claude(world, session)


@pytest.fixture
def codex(world):
    """Runs one turn with the default model, and returns its session and workban's cost so far."""
    client = Codex(world.home, [str(world.bin)])
    client.trust_project(world.repo)
    client.approve_hooks(world.repo)

    def run(*args):
        script = [{"say": "Done.", "usage": [9000, 4000, 700, 200]}] * 2
        session = client.run(world.repo, ScriptedModel(script, names_model=False), args=args)
        assert session["exit_code"] == 0, session["stderr"]
        # These counts include those of the session that it resumes or forks.
        own = next(event["usage"] for event in session["events"] if event["type"] == "turn.completed")
        cached = [own["cached_input_tokens"], own["cache_write_input_tokens"]]
        tokens = [own["input_tokens"] - sum(cached), own["output_tokens"], *cached]
        return session["session_id"], check_tokens(world, tokens)

    return run


def test_codex_resumed_compacted_and_forked(codex):
    session, _ = codex()
    codex("-c", "model_auto_compact_token_limit=100", "resume", session)
    codex("fork", session)


def test_codex_in_fast_mode(codex):
    session, standard = codex()
    _, both = codex("-c", 'service_tier="fast"', "fork", session)
    assert both - standard > 1.4 * standard


def test_gemini(world):
    """The client keeps no record of its side requests, which cost nothing here."""
    world.run("workban", "init", "--agents", "gemini")
    usage = {"input": 9000, "cached": 4000, "output": 700}
    script = [{"name": "list_directory", "input": {"dir_path": "."}, "usage": usage}, {"text": "Done.", "usage": usage}]
    options = {"home": world.home, "path": [str(world.bin)], "env": {"GEMINI_MODEL": ""}}
    session = drive_gemini.run_session(world.repo, script, **options)
    assert session.exit_code == 0, session.stderr
    own = session.events[-1]["stats"]
    check_tokens(world, [own["input"], own["output_tokens"], own["cached"], 0])


def test_copilot(world):
    """With a provider of one's own, the client has no default model."""
    world.run("workban", "init", "--agents", "copilot")
    (world.home / ".copilot").mkdir(exist_ok=True)
    (world.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(world.repo)]}))
    answer = {"text": "Done.", "usage": [9000, 4000, 700, 200]}
    task = {"agent_type": "general-purpose", "name": "look", "description": "Look", "prompt": "Find the rate."}
    options = {"home": world.home, "path": [str(world.bin)], "trust": False}

    session = drive_copilot.run_session(world.repo, [{"name": "task", "input": task, "script": [answer]}], **options)
    args = [*drive_copilot.DEFAULT_ARGS, "--resume", session.session_id]
    drive_copilot.run_session(world.repo, [answer], args=args, **options)
    drive_copilot.run_session(world.repo, [answer], args=args, prompt="/compact", **options)
    # Now and then the client stalls for a minute after a compaction, and no hook of that run reports it.
    world.run("workban", "usage", "flush")

    # The client's sums leave a compaction out.
    events = {
        line["type"]: line["data"] for line in drive_copilot.json_lines(Path(session.transcript_path).read_text())
    }
    used = [model["usage"] for model in events["session.shutdown"]["modelMetrics"].values()]
    used.append(events["session.compaction_complete"]["compactionTokensUsed"])
    names = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
    everything, output, *cached = (sum(part[name] for part in used) for name in names)
    check_tokens(world, [everything - sum(cached), output, *cached])
