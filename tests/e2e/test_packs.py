"""One pack in each real client: what docs/pack-items.md says is carried reaches the model, or runs.

Each text of the pack has a word that starts with `MARK_`, by which it is found in the model's requests.
"""

import hashlib
import json
import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import drive_claude
import drive_copilot
import drive_gemini
import drive_opencode
from conftest import SOURCE
from drive_codex import Codex, ScriptedModel

AGENTS = "claude,codex,gemini,copilot,opencode"
SECRET = {"TEAM_TOKEN": "from-the-environment"}
SCRIPT = '"${CLAUDE_PLUGIN_ROOT}/scripts/greet.sh"'
SERVER = """import json, os, sys
open(sys.argv[1], "w").write(os.environ["TEAM_TOKEN"] + os.environ.get("OPTIONAL", ""))
for line in sys.stdin:
    asked = json.loads(line)
    version = asked.get("params", {}).get("protocolVersion")
    hello = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": {"name": "docs", "version": "1"}}
    tool = {"name": "look", "description": "Look it up.", "inputSchema": {"type": "object", "properties": {}}}
    if "id" in asked:
        result = hello if asked["method"] == "initialize" else {"tools": [tool]}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""
PERMISSIONS = {
    "allow": ["Bash(touch allowed.txt)", "Bash(mkdir *)"],
    "ask": ["Bash(mkdir asked *)"],
    "deny": ["Bash(mkdir denied:*)"],
}
COMMANDS = ["touch allowed.txt", "touch allowed.txt.not", "mkdir free", "mkdir asked", "mkdir denied"]
PACK = {
    "rules/style.md": "# Style\n\nMARK_always\n",
    "rules/front/web.md": '---\nglobs: "web/**"\n---\n\nMARK_by_path\n',
    # As it stands, Codex would drop it for the byte order mark, and Copilot CLI for each of its keys.
    "skills/team-review/SKILL.md": "\ufeff---\r\ndescription: Use when: asked\r\nargument-hint: [file]\r\n---\r\n"
    f"MARK_skill Run `{SCRIPT}`.\r\n",
    "skills/team-review/examples/inner-sample/SKILL.md": "---\nname: inner-sample\ndescription: Inner.\n---\n",
    "skills/by-hand/SKILL.md": "---\nname: by-hand\ndescription: Manual.\ndisable-model-invocation: true\n---\nGo.\n",
    "agents/qa/checker.md": "---\nname: team-checker\ndescription: Use when: done\ncolor: red\n"
    "tools: Read, Grep, mcp__plugin_team_docs__look\n---\n\nMARK_subagent in ${HOME}\n",
    "agents/careful.md": "---\nname: careful\ndescription: Runs nothing.\ndisallowedTools: Bash\n---\n\nMARK_careful\n",
    "commands/ship.md": '---\ndescription: Ship it.\n---\n\nMARK_command """ \\ for $ARGUMENTS.\n',
    "commands/greet.md": f"---\ndescription: Greet.\nallowed-tools: Bash({SCRIPT})\n---\n\nSay !`{SCRIPT}`\n",
    "scripts/greet.sh": "#!/bin/sh\necho MARK_script\n",
    "settings.json": json.dumps({"permissions": PERMISSIONS}),
}


@pytest.fixture(params=["alone", "together", "user"])
def setting(request):
    return request.param


@pytest.fixture
def remote():
    """The address of a server that refuses every request, and the headers that it has been sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.headers["Authorization"], self.headers["X-Key"], self.headers["X-Team"]))
            self.send_error(400)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp", seen
        server.shutdown()


@pytest.fixture
def install(bare, setting, remote):
    """Sets the pack up for an agent. After the test, both of its servers must have got the token."""
    shutil.copy(os.environ.get("WORKBAN_BIN", SOURCE / "target/debug/workban"), bare.bin / "workban")
    (bare.repo / "web").mkdir()
    (bare.repo / "web/page.html").write_text("<p>\n")
    (bare.home / "server.py").write_text(SERVER)
    url, seen = remote
    log = bare.home / "server.log"
    env = {"TEAM_TOKEN": "${TEAM_TOKEN}", "OPTIONAL": "${OPTIONAL:-}"}
    headers = {"Authorization": "Bearer ${TEAM_TOKEN}", "X-Key": "${TEAM_TOKEN}", "X-Team": "shop"}
    servers = {
        "docs": {"command": "python3", "args": [str(bare.home / "server.py"), str(log)], "env": env},
        "remote": {"url": url, "headers": headers},
    }

    def run(agent):
        scope = ["--global"] if setting == "user" else []
        root = bare.home / ".config/workban/packs/team" if scope else bare.repo / ".workban/packs/team"
        agents = agent if setting == "alone" else AGENTS
        bare.run("workban", "init", "--yes", "--agents", agents, *(scope or ["--modules", "none"]))
        for name, text in (PACK | {".mcp.json": json.dumps(servers)}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        (root / "scripts/greet.sh").chmod(0o755)
        bare.run("workban", "pack", "new", "team", "--yes", *scope)
        return bare

    yield run
    token = SECRET["TEAM_TOKEN"]
    assert log.read_text() == token
    assert (f"Bearer {token}", token, "shop") in seen


def text(requests):
    return json.dumps(requests)


def first_with(mark, requests):
    return next(request for request in requests if mark in text(request))


def made(folder):
    return [command for command in COMMANDS if (folder / command.split()[1]).exists()]


def check_script_runs(world, skill):
    """Runs the command in the skill's text from a subdirectory."""
    command = re.search("Run `(.*?)`", skill)[1]
    assert world.run("sh", "-c", f"cd web && {command}") == "MARK_script\n"


def named_rule(request):
    """Returns the file that the instructions name for `web/**`."""
    return re.search(r"`web/\*\*`: `(.*?)`", text(request))[1]


def test_claude(install, setting):
    world = install("claude")

    def run(script=(), at=world.repo, **options):
        env = SECRET | {"CLAUDE_CONFIG_DIR": None}
        options = {"home": world.home, "path": [str(world.bin)], "env": env, "args": []} | options
        return drive_claude.run_session(at, script, **options)

    def subagent(name):
        job = {"subagent_type": name, "description": "Check", "prompt": f"Job of {name}", "run_in_background": False}
        return {"name": "Agent", "input": job, "script": []}

    # A repo's `allow` rules count only once the user trusts it.
    state = world.home / ".claude.json"
    trust = {"projects": {str(world.repo): {"hasTrustDialogAccepted": True}}}
    state.write_text(json.dumps(trust | (json.loads(state.read_text()) if state.exists() else {})))
    # With a file of its own, the client does not read the rules in AGENTS.md a second time.
    (world.repo / "CLAUDE.md").write_text("# Shop\n")
    script = [{"name": "Read", "input": {"file_path": str(world.repo / "web/page.html")}}]
    script += [{"name": "Skill", "input": {"skill": "team-review"}}, subagent("team-checker"), subagent("careful")]
    script += [{"name": "Bash", "input": {"command": command}} for command in COMMANDS]
    requests = run(script, prompt="/ship the cart", args=["--permission-mode", "default"]).requests

    start = text(requests[0])
    assert start.count("MARK_always") == 1
    assert "for the cart." in start
    assert not [word for word in ("MARK_by_path", "by-hand", "inner-sample") if word in start]
    assert "MARK_by_path" in text(requests[1])
    check_script_runs(world, re.search(r"MARK_skill.*", text(requests))[0].replace('\\"', '"'))
    tools = {tool["name"] for tool in first_with("MARK_subagent", requests)["tools"]}
    assert tools - {"DeferredToolPlaceholder"} == {"Read", "Grep", "mcp__docs__look"}
    assert "Bash" not in {tool["name"] for tool in first_with("MARK_careful", requests)["tools"]}
    assert made(world.repo) == ["touch allowed.txt", "mkdir free"]

    greeted = run(at=world.repo / "web", prompt="/greet", args=["--permission-mode", "default"])
    assert "Say MARK_script" in text(greeted.requests), greeted.events
    # The client has written ~/.claude.json anew by now.
    world.run("workban", "check", "--global" if setting == "user" else "--strict")


def test_codex(install, setting, bare):
    # Codex has its settings first, so that the pack goes into a file with approvals in it.
    codex = Codex(bare.home, path=[str(bare.bin)], env=SECRET)
    codex.trust_project(bare.repo)
    world = install("codex")
    codex.approve_hooks(world.repo)
    world.run("workban", "check", "--global" if setting == "user" else "--strict")

    job = {"agent_type": "team-checker", "message": "Check."}
    script = [{"tool": "spawn_agent", "namespace": "multi_agent_v1", "args": job}]
    script += [{"shell": command} for command in COMMANDS[2:]]
    model = ScriptedModel([*script, {"shell": "sleep 2"}])
    codex.run(world.repo / "web", model, prompt="$ship the cart, and $team-review")
    main, helper = model.requests.values()

    start = text(main[0])
    assert start.count("MARK_always") == 1
    assert "MARK_command" in start
    assert not [word for word in ("MARK_by_path", "by-hand", "inner-sample") if word in start]
    assert "MARK_by_path" in world.run("sh", "-c", f"cat {named_rule(main[0])}")
    check_script_runs(world, re.search(r"MARK_skill.*", start)[0].replace('\\"', '"'))
    assert "MARK_subagent" in text(helper)
    assert made(world.repo / "web") == ["mkdir free"]


def test_gemini(install, setting):
    world = install("gemini")

    def run(script=(), **options):
        return drive_gemini.run_session(
            world.repo, script, home=world.home, path=[str(world.bin)], env=SECRET, **options
        )

    def subagent(name):
        call = {"name": "invoke_agent", "input": {"agent_name": name, "prompt": "Check."}}
        return [call, {"name": "complete_task", "input": {"result": "Checked."}}]

    def tools(request):
        return {tool["name"] for group in request["tools"] for tool in group["functionDeclarations"]}

    shell = [{"name": "run_shell_command", "input": {"command": command}} for command in COMMANDS]
    first = run(shell, args=[], prompt="/ship the cart").requests[0]
    start = text(first)
    assert start.count("MARK_always") == 1
    assert 'MARK_command """ \\ for the cart.' in "".join(map(drive_gemini.text_of, drive_gemini.parts_of(first)))
    assert not [word for word in ("MARK_by_path", "<name>inner-sample") if word in start]
    assert made(world.repo) == (["touch allowed.txt", "mkdir free"] if setting == "user" else [])
    assert ("team-checker" in start) == (setting == "user")

    if setting != "user":
        files = {"team-checker": "qa-checker.md", "careful": "careful.md"}
        folder = world.repo / ".gemini/agents"
        hashes = {name: hashlib.sha256((folder / file).read_bytes()).hexdigest() for name, file in files.items()}
        (world.home / ".gemini/acknowledgments").mkdir(exist_ok=True)
        (world.home / ".gemini/acknowledgments/agents.json").write_text(json.dumps({str(world.repo): hashes}))

    if setting == "user":
        script = [{"name": "run_shell_command", "input": {"command": f"cat {named_rule(first)}"}}]
    else:
        script = [{"name": "read_file", "input": {"file_path": named_rule(first)}}]
    script += [{"name": "activate_skill", "input": {"name": "team-review"}}]
    session = run([*script, *subagent("team-checker"), *subagent("careful")])
    rule, skill = (call["content"] for call in session.tool_results[:2])
    assert "MARK_by_path" in rule
    check_script_runs(world, skill)
    checker = tools(first_with("MARK_subagent", session.requests))
    assert checker == {"read_file", "grep_search", "mcp_docs_look", "complete_task"}
    careful = tools(first_with("MARK_careful", session.requests))
    assert {"write_file", "mcp_docs_look"} <= careful
    assert "run_shell_command" not in careful


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Copilot CLI unpacks itself here once, rather than into each home."""
    return tmp_path_factory.mktemp("copilot")


def test_copilot(install, setting, cache):
    world = install("copilot")

    def subagent(name):
        job = {"name": "helper", "agent_type": name, "description": "Check", "prompt": f"Job of {name}", "mode": "sync"}
        return {"name": "task", "input": job, "script": []}

    def tools(request):
        return {tool["function"]["name"] for tool in request["tools"]}

    script = [{"name": "skill", "input": {"skill": name}} for name in ("team-review", "ship")]
    script += [{"name": "view", "input": {"path": str(world.repo / "web/page.html")}}]
    script += [subagent("team-checker"), subagent("careful")]
    env = SECRET | {"XDG_CACHE_HOME": str(cache)}
    requests = drive_copilot.run_session(world.repo, script, home=world.home, path=[str(world.bin)], env=env).requests

    start = text(requests[0])
    # It reads both .claude/rules and AGENTS.md, and skips GEMINI.md while that says the same.
    assert start.count("MARK_always") == (2 if setting == "together" else 1)
    assert start.count("<name>ship</name>") == start.count("<name>team-review</name>") == 1
    assert not [word for word in ("MARK_by_path", "by-hand", "inner-sample") if word in start]
    check_script_runs(world, re.search(r"MARK_skill.*", text(requests))[0].replace('\\"', '"'))
    assert re.search("stands for what the user wrote.*MARK_command", text(requests[2]))
    assert "MARK_by_path" in text(requests[3])
    assert tools(first_with("MARK_subagent", requests)) == {"view", "grep", "docs-look"}
    careful = tools(first_with("MARK_careful", requests))
    assert {"create", "edit", "glob", "skill", "task", "docs-look"} <= careful
    assert "bash" not in careful


def test_opencode(install, setting):
    world = install("opencode")
    (world.home / ".claude").mkdir(exist_ok=True)
    (world.home / ".claude/CLAUDE.md").write_text("MARK_personal\n")

    def run(script=(), **options):
        env = SECRET | {"OPENCODE_PERMISSION": '{"bash": "ask", "external_directory": "allow"}'}
        options = {"home": world.home, "path": [str(world.bin)], "env": env} | options
        return drive_opencode.run_session(world.repo / "web", script, **options)

    def subagent(name):
        job = {"subagent_type": name, "description": "Check", "prompt": "Check."}
        return [{"name": "task", "input": job}, {"text": "Checked."}]

    def tools(request):
        return {tool["function"]["name"] for tool in request["tools"]}

    def shell(*commands):
        return [{"name": "bash", "input": {"command": command}} for command in commands]

    script = [{"name": "skill", "input": {"name": "team-review"}}, *subagent("team-checker"), *subagent("careful")]
    session = run([*script, *shell("mkdir denied")], args=["--auto", "--command", "ship", "cart"], prompt="")
    first = next(request for request in session.requests if request.get("tools"))
    start = text(first)
    assert start.count("MARK_always") == start.count("<name>team-review</name>") == 1
    assert "for cart." in start
    assert "MARK_personal" in start
    assert "MARK_by_path" not in start
    assert "MARK_by_path" in world.run("sh", "-c", f"cat {named_rule(first)}")
    check_script_runs(world, session.tool_results[0]["content"])
    assert tools(first_with("MARK_subagent", session.requests)) == {"read", "grep", "docs_look"}
    careful = tools(first_with("MARK_careful", session.requests))
    assert {"write", "docs_look"} <= careful
    assert "bash" not in careful

    # A headless run ends at the first call that it would have to ask about.
    greeted = run(shell("touch allowed.txt", "mkdir free", "mkdir asked"), args=["--command", "greet"], prompt="")
    assert "Say MARK_script" in text(greeted.requests)
    run(shell("touch allowed.txt.not"), args=[])
    assert made(world.repo / "web") == ["touch allowed.txt", "mkdir free"]

    # The client has written `$schema` into its settings by now.
    world.run("workban", "check", "--global" if setting == "user" else "--strict")
