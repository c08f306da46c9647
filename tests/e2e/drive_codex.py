"""Run the real Codex CLI against a scripted model on loopback (Python 3.11+, stdlib only).

A script is a JSON list; each step is one model response:

    {"shell": "ls", "args": {"workdir": "src"}}      shell tool, optional extra arguments
    {"patch": "*** Begin Patch\\n..."}               apply_patch
    {"js": "text(1)"}                                raw code-mode cell
    {"tool": "name", "namespace": "ns", "args": {}}  any other function tool
    {"say": "done"}                                  final text (implied at the end)

Any step may carry "usage": [input, cached_input, output, reasoning_output].
The client is $CODEX_BIN, else `codex` on PATH. It gets a throw-away HOME and none of the
caller's environment. Keep repo and home outside /tmp: the sandbox lets commands write there.
Codex may try other hosts on its own; to rule that out, run in a loopback-only network namespace.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
DIRECT_MODEL = "gpt-5.5"  # calls tools directly
CODE_MODE_MODEL = "gpt-6.3-astra"  # calls tools from JavaScript, as the default model does


def output_item(step: Json, call_id: str, code_mode: bool) -> Json:
    """Translate a script step into a Responses API output item."""
    if "say" in step:
        content = [{"type": "output_text", "text": step["say"]}]
        return {"type": "message", "role": "assistant", "content": content}
    args = step.get("args", {})
    value: Json | str
    if "shell" in step:
        name, value = "exec_command", {"cmd": step["shell"], **args}
    elif "patch" in step:
        name, value = "apply_patch", step["patch"]
    elif "js" in step:
        name, value = "exec", step["js"]
    else:
        name, value = step["tool"], args
    if code_mode and ("shell" in step or "patch" in step):
        name, value = "exec", f"text(await tools.{name}({json.dumps(value)}));"
    item = {"call_id": call_id, "name": name}
    if "namespace" in step:
        item["namespace"] = step["namespace"]
    if isinstance(value, str):
        return {"type": "custom_tool_call", "input": value, **item}
    return {"type": "function_call", "arguments": json.dumps(value), **item}


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@dataclass
class ScriptedModel:
    """Plays `script` to the first thread that asks and `subagent_script` to every other."""

    script: Sequence[Json]
    subagent_script: Sequence[Json] = ()
    code_mode: bool = False
    names_model: bool = True  # else Codex takes its default model
    requests: dict[str, list[Json]] = field(default_factory=dict)
    calls: dict[str, Json] = field(default_factory=dict)

    def respond(self, thread: str, request: Json) -> list[Json]:
        seen = self.requests.setdefault(thread, [])
        steps = self.script if thread == next(iter(self.requests)) else self.subagent_script
        step: Json = steps[len(seen)] if len(seen) < len(steps) else {"say": "done"}
        seen.append(request)
        uid = os.urandom(6).hex()
        if "say" not in step:
            self.calls[f"call_{uid}"] = {"thread": thread, "step": step, "output": None}
        tokens_in, cached, tokens_out, reasoning = step.get("usage", (0, 0, 0, 0))
        usage = {
            "input_tokens": tokens_in,
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens": tokens_out,
            "output_tokens_details": {"reasoning_tokens": reasoning},
            "total_tokens": tokens_in + tokens_out,
        }
        for item in request["input"]:
            if "output" in item and item.get("call_id") in self.calls:
                self.calls[item["call_id"]]["output"] = text_of(item["output"])
        item = output_item(step, f"call_{uid}", self.code_mode)
        return [
            {"type": "response.created", "response": {"id": f"resp_{uid}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{uid}", "usage": usage}},
        ]

    @contextmanager
    def serve(self) -> Iterator[list[str]]:
        """Listen on loopback; yields the Codex arguments that select this model."""
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                events = respond(self.headers.get("thread-id", ""), request)
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in events:
                    self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

            def log_message(self, format: str, *args: Any) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/v1"
            provider = f'{{name="scripted",base_url="{url}",wire_api="responses"}}'
            model = CODE_MODE_MODEL if self.code_mode else DIRECT_MODEL
            args = ["-c", f"model_providers.scripted={provider}", "-c", 'model_provider="scripted"']
            try:
                yield [*args, "-m", model] if self.names_model else args
            finally:
                server.shutdown()


class Codex:
    """One Codex user whose HOME is `home`. Reuse it to keep approvals and to resume sessions."""

    def __init__(self, home: Path, path: Sequence[str] = (), env: Mapping[str, str] | None = None) -> None:
        binary = shutil.which(os.environ.get("CODEX_BIN", "codex"))
        if binary is None:
            raise FileNotFoundError("Codex not found: set CODEX_BIN or put codex on PATH")
        self.binary = os.path.abspath(binary)
        home = home.resolve()
        if home == Path.home().resolve():
            raise ValueError("use a throw-away home: the driver changes its Codex settings")
        self.codex_home = home / ".codex"
        self.codex_home.mkdir(parents=True, exist_ok=True)
        node = shutil.which("node")  # the npm launcher needs it
        dirs = [*map(os.path.abspath, path), *([os.path.dirname(node)] if node else [])]
        search = os.pathsep.join([*dirs, "/usr/local/bin", "/usr/bin", "/bin"])
        self.env = {"HOME": str(home), "CODEX_HOME": str(self.codex_home), "PATH": search}
        self.env.update(env or {})
        for profile in (".profile", ".zprofile"):  # commands get a login shell, which resets PATH
            (home / profile).write_text(f"export PATH={shlex.quote(self.env['PATH'])}:$PATH\n")
        config = self.codex_home / "config.toml"
        if not config.exists():
            config.write_text("[analytics]\nenabled = false\n\n[features]\nplugins = false\n")

    def rpc(self, method: str, params: Json, timeout: float = 60) -> Json:
        """Send one request to a fresh `codex app-server` and return its result."""
        hello = {"clientInfo": {"name": "drive_codex", "version": "1"}}
        messages = [
            {"id": 0, "method": "initialize", "params": hello},
            {"method": "initialized"},
            {"id": 1, "method": method, "params": params},
        ]
        with subprocess.Popen(
            [self.binary, "app-server"], env=self.env, cwd=self.env["HOME"], encoding="utf-8",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        ) as server:  # fmt: skip
            assert server.stdin
            assert server.stdout
            watchdog = threading.Timer(timeout, server.terminate)
            watchdog.start()
            try:
                server.stdin.writelines(json.dumps(m) + "\n" for m in messages)
                server.stdin.flush()
                reply: Json = next((r for r in map(json.loads, server.stdout) if r.get("id") == 1), {})
            finally:
                watchdog.cancel()
        if "result" not in reply:
            raise RuntimeError(f"{method} failed: {reply.get('error', 'no reply')}")
        return dict(reply["result"])

    def configure(self, key: str, value: Json) -> None:
        """Merge a table into the user's config.toml through Codex's own writer."""
        edit = {"keyPath": key, "value": value, "mergeStrategy": "upsert"}
        self.rpc("config/batchWrite", {"edits": [edit]})

    def trust_project(self, repo: Path) -> None:
        self.configure("projects", {str(repo.resolve()): {"trust_level": "trusted"}})

    def hooks_list(self, cwd: Path) -> Json:
        """Codex's view: hooks (key, currentHash, trustStatus, enabled), warnings, errors."""
        return dict(self.rpc("hooks/list", {"cwds": [str(cwd.absolute())]})["data"][0])

    def approve_hooks(self, cwd: Path) -> None:
        hooks = self.hooks_list(cwd)["hooks"]
        self.configure("hooks.state", {h["key"]: {"trusted_hash": h["currentHash"]} for h in hooks})

    def run(
        self, cwd: Path, model: ScriptedModel, *, sandbox: str = "workspace-write",
        prompt: str = "Go.", args: Sequence[str] = (), timeout: float = 120,
    ) -> Json:  # fmt: skip
        """Run one `codex exec` turn. `args` precede the prompt, e.g. ["resume", session_id]."""
        with model.serve() as model_args, subprocess.Popen(
            [self.binary, "exec", "--json", "-s", sandbox, *model_args, *args, prompt],
            cwd=cwd, env=self.env, encoding="utf-8", start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        ) as client:  # fmt: skip
            try:
                stdout, stderr = client.communicate(timeout=timeout)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(client.pid, signal.SIGKILL)  # the launcher and the client it started
                raise
        events = [json.loads(line) for line in stdout.split("\n") if line.startswith("{")]
        session = next((e["thread_id"] for e in events if e["type"] == "thread.started"), None)
        transcript = next(self.codex_home.glob(f"sessions/**/*{session}.jsonl"), None)
        return {
            "exit_code": client.returncode,
            "session_id": session,
            "transcript_path": str(transcript) if transcript else None,
            "tool_results": list(model.calls.values()),
            "hook_context": hook_context(transcript) if transcript else [],
            "events": events,
            "stderr": stderr,
        }


def hook_context(transcript: Path) -> list[str]:
    """Every text that hooks added to the conversation, earlier turns included."""
    items = (json.loads(line)["payload"] for line in transcript.read_bytes().splitlines())
    meta = "internal_chat_message_metadata_passthrough"
    return [
        text_of(item["content"])
        for item in items
        if "hooks.additional_context" in item.get(meta, {}).get("content_item_kinds", [])
    ]
