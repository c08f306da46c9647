"""Run one real, headless Claude Code session against a scripted model on 127.0.0.1.

A script is a list of model replies, one per request:

    {"name": "Bash", "input": {"command": "ls"}}        a tool call
    {"name": "Agent", "input": {...}, "script": [...]}  a subagent and its own replies
    {"text": "Done."}                                   text; alone, it ends the turn
    {"status": 400}                                     an HTTP error

A tool call may also carry "text", and any reply "usage". The request that a WebSearch call
makes takes the next reply. The client ($CLAUDE_BIN, else `claude` on PATH) gets a dummy key, a
fresh home and none of the caller's environment.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
DEFAULT_ARGS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")


@dataclass
class Session:
    exit_code: int
    session_id: str | None
    transcript_path: str | None
    tool_results: list[Json]  # name, input, is_error, content: as sent back to the model
    hook_context: list[str]  # text that hooks added to the model's context
    stderr: str
    events: list[Json]  # the client's stream-json output, hook runs included
    requests: list[Json]  # every request body the model received


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def hook_context(transcript: Path) -> list[str]:
    """All hook output is logged; only the part shown to the model has a `rendered` field."""
    return [
        text_of(part["content"])
        for line in json_lines(transcript.read_text(encoding="utf-8"))
        if line.get("attachment", {}).get("type", "").startswith("hook_")
        for part in line.get("rendered", [])
    ]


class Model:
    """Hands out scripted replies and records what the client sends back."""

    def __init__(self, script: Sequence[Json]) -> None:
        self.main = list(script)
        self.subagents: dict[str, list[Json]] = {}  # remaining replies, by subagent prompt
        self.calls: dict[str, Json] = {}  # by tool_use id
        self.requests: list[Json] = []

    def next_step(self, request: Json) -> Json:
        self.requests.append(request)
        for message in request["messages"]:
            for block in [] if isinstance(message["content"], str) else message["content"]:
                if call := self.calls.get(block.get("tool_use_id", "")):
                    call.setdefault("is_error", block.get("is_error", False))
                    call.setdefault("content", text_of(block.get("content", "")))
        if not request.get("tools"):  # a side request, such as the session title
            return {"text": "ok"}
        opening = text_of(request["messages"][0]["content"])
        steps = next((s for prompt, s in self.subagents.items() if prompt in opening), self.main)
        if steps and "status" in steps[0]:  # stays in place, so that retries fail too
            return steps[0]
        return steps.pop(0) if steps else {"text": "Done."}

    def stream(self, step: Json, model: str) -> Iterator[Json]:
        blocks: list[tuple[Json, Json]] = []
        if "text" in step:
            blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}))
        if "name" in step:
            call_id = f"toolu_{uuid.uuid4().hex[:24]}"
            self.calls[call_id] = {"name": step["name"], "input": step["input"]}
            if "script" in step:
                self.subagents[step["input"]["prompt"]] = list(step["script"])
            start = {"type": "tool_use", "id": call_id, "name": step["name"], "input": {}}
            blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}))
        usage = {"input_tokens": 10, "output_tokens": 5, **step.get("usage", {})}
        message = {"id": f"msg_{uuid.uuid4().hex[:24]}", "type": "message", "role": "assistant"}
        message |= {"model": model}
        # As with the real API, the output count is final only in message_delta.
        opening: Json = {"content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
        yield {"type": "message_start", "message": {**message, **opening}}
        for index, (start, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": "tool_use" if "name" in step else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}


@contextmanager
def serve(model: Model) -> Iterator[str]:
    """Serve the Messages API on a free loopback port and yield its base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_message = self.path.split("?")[0] == "/v1/messages"
            step = model.next_step(request) if is_message else {"status": 404}
            if "status" in step:
                error = {"type": "error", "error": {"type": "api_error", "message": "scripted error"}}
                kind, body = "application/json", json.dumps(error)
            else:
                events = model.stream(step, request["model"])
                kind = "text/event-stream"
                body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self.send_response(step.get("status", 200))
            self.send_header("Content-Type", kind)
            self.send_header("request-id", f"req_{uuid.uuid4().hex[:24]}")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def client_env(home: Path, base_url: str, path: Sequence[str]) -> dict[str, str]:
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "TMPDIR": str(home / "tmp"),
        "PATH": os.pathsep.join([*map(os.path.abspath, path), "/usr/local/bin", os.defpath]),
        "SHELL": shutil.which("bash") or "/bin/sh",
        "LANG": "C.UTF-8",
        "ANTHROPIC_BASE_URL": base_url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def run_session(
    repo: Path,
    script: Sequence[Json],
    *,
    home: Path,
    path: Sequence[str] = (),
    env: Mapping[str, str | None] | None = None,  # None takes a variable out
    args: Sequence[str] = DEFAULT_ARGS,
    prompt: str = "Do the work.",
    timeout: float = 120,
) -> Session:
    binary = shutil.which(os.environ.get("CLAUDE_BIN", "claude"))
    if binary is None:
        raise FileNotFoundError("Claude Code not found: set CLAUDE_BIN or put `claude` on PATH")
    output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
    model, home = Model(script), home.resolve()
    with serve(model) as base_url:
        variables = {**client_env(home, base_url, path), **(env or {})}
        done = subprocess.run(
            [os.path.abspath(binary), "-p", *output, *args],
            input=prompt,
            cwd=repo,
            env={name: value for name, value in variables.items() if value is not None},
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )
    events = json_lines(done.stdout)
    session_id = next((e["session_id"] for e in reversed(events) if "session_id" in e), None)
    transcript = next(home.glob(f".claude/projects/*/{session_id}.jsonl"), None)
    return Session(
        exit_code=done.returncode,
        session_id=session_id,
        transcript_path=str(transcript) if transcript else None,
        tool_results=list(model.calls.values()),
        hook_context=hook_context(transcript) if transcript else [],
        stderr=done.stderr,
        events=events,
        requests=model.requests,
    )
