"""Fills fuzz/corpus for each target: with the tests' data to start from, and a dictionary of words to insert."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
GUARD = SOURCE / "tests/data/guard"
RELEASED = SOURCE / "tests/data/released"
RUST_STRING = re.compile(r'r#"(?P<raw>.*?)"#|(?P<escaped>"(?:[^"\\]|\\.)*")', re.DOTALL)
LINE_CONTINUATION = re.compile(r"\\\n\s*")

# The source whose string literals are the words of each target's language.
READERS = {
    "shell": ["src/guard/shell/**/*.rs"],
    "powershell": ["src/guard/script/powershell/**/*.rs"],
    "patch": ["src/guard/patch.rs"],
    "tasks": ["src/guard/project/**/*.rs"],
    "tracker": ["src/tracker/*.rs"],
    "pack": ["src/pack/load/*.rs", "src/pack/front_matter/*.rs", "src/agent/**/place/*.rs"],
    "payload": ["src/agent/*/pack_hooks.rs", "src/agent/*/payload.rs", "src/agent/pack_hook/*.rs"],
    "settings": ["src/base/config/*.rs", "src/reconcile/lock/*.rs", "src/board/prices/litellm/*.rs"],
    "markdown": ["src/reconcile/edit/markdown/*.rs", "src/reconcile/edit/layout/*.rs"],
    "toml": ["src/reconcile/edit/toml/*.rs", "src/reconcile/edit/tests/table.rs"],
    "json": ["src/reconcile/edit/json/*.rs", "src/reconcile/edit/hooks/*.rs", "src/reconcile/edit/launch/*.rs"],
}
MAX_WORD_LENGTH = 24
# Random changes of bytes seldom make these, and parsers trip over them.
AWKWARD_WORDS = ["é", "€", "😀", "İ", "\u00a0", "\ufeff", "\r\n", "\r", "\\\n", "9" * 20, "-1"]


def strings_in(*patterns: str) -> Iterator[str]:
    """The string literals of Rust files, without those whose escapes JSON does not share."""
    for text in files(SOURCE, *patterns):
        for literal in RUST_STRING.finditer(text):
            try:
                escaped = LINE_CONTINUATION.sub("", literal["escaped"] or '""')
                yield literal["raw"] or json.loads(escaped, strict=False)
            except json.JSONDecodeError:
                continue


def files(folder: Path, *patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            yield path.read_text()


def commands(tool: str) -> Iterator[str]:
    for line in (GUARD / "cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        if case["tool"] == tool:
            yield case["command"]

    section = ""
    for line in (GUARD / "forms.txt").read_text().splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif section == tool and line.startswith(("+ ", "- ")):
            yield line[2:].replace("⏎", "\n")


def projects() -> Iterator[str]:
    """Each project of the task runners' tests, once for each of its commands."""
    for table in files(GUARD, "tasks/*.txt"):
        for project in table.split("\n== ")[1:]:
            content = re.sub(r"(?m)^\$ .*\n", "", project)
            for command in re.findall(r"(?m)^\$ .* (?==>)", project):
                yield f"{content}{command}\n"

    strings = list(strings_in("src/guard/tests/packages.rs"))
    root, member = [text for text in strings if text.startswith("{")][:2]
    for command in strings:
        if command.startswith(("npm ", "pnpm ", "yarn ", "bun ", "npx ")):
            yield f"-- package.json\n{root}\n-- packages/ui/package.json\n{member}\n$ {command}\n"


def packs() -> Iterator[str]:
    """The texts of the tests of packs, each as every file of a pack that it could be."""
    tests = ["src/pack/*/tests.rs", "tests/cli/pack_items.rs", "tests/cli/packs/*.rs", "tests/cli/opencode.rs"]
    for text in strings_in(*tests):
        if text.startswith("---"):
            paths = ["rules/a.md", "skills/a/SKILL.md", "agents/a.md", "commands/a.md"]
        elif text.startswith('{"'):
            paths = [".mcp.json", "hooks/hooks.json", "settings.json", ".claude-plugin/plugin.json"]
        else:
            continue
        for path in paths:
            yield f"-- {path}\n{text}\n-- run.sh\n"
    for hooks in files(SOURCE, "embedded/*/hooks/hooks.json"):
        yield f"-- hooks/hooks.json\n{hooks}"


def payloads() -> Iterator[str]:
    """What the real clients have sent, each with an answer that has every key."""
    specific = {"permissionDecision": "ask", "additionalContext": "Note", "updatedInput": {"command": "ls"}}
    answer = json.dumps({"continue": False, "systemMessage": "Hello", "hookSpecificOutput": specific})
    for payload in files(SOURCE / "tests/data", "copilot/*.json", "*/payloads/*.json"):
        yield f"{json.dumps(json.loads(payload))}\n\n{answer}"
    yield from strings_in("src/agent/cursor/tests.rs")


def markdown() -> Iterator[str]:
    """The strings of the editor's tests, with the markers in place of their variables."""
    begin, end = "<!-- workban:begin -->", "<!-- workban:end -->"
    for text in strings_in("src/reconcile/edit/tests/markdown.rs", "src/reconcile/edit/layout/markdown.rs"):
        yield text.replace("{section}", f"{begin}\nx\n{end}").replace("{BEGIN}", begin).replace("{END}", end)


def dictionary(target: str) -> str:
    """The words for a target, in libFuzzer's format."""
    words = sorted({word for word in strings_in(*READERS[target]) if 0 < len(word) <= MAX_WORD_LENGTH})
    # Each line is as likely as any other, so repeating the awkward words keeps them at about a quarter.
    words += AWKWARD_WORDS * (1 + len(words) // (3 * len(AWKWARD_WORDS)))

    lines = []
    for word in words:
        escaped = "".join(f"\\x{byte:02x}" for byte in word.encode(errors="replace"))
        lines.append(f'"{escaped}"\n')
    return "".join(lines)


def main() -> None:
    seeds = {
        "shell": [*commands("Bash"), *strings_in("src/guard/shell/syntax/tests.rs")],
        "powershell": commands("PowerShell"),
        "patch": strings_in("src/guard/patch.rs"),
        "tasks": projects(),
        "tracker": strings_in("src/tracker/tests/*.rs"),
        "pack": packs(),
        "payload": payloads(),
        "settings": [
            *strings_in("src/base/config/*.rs", "src/reconcile/lock/*.rs", "src/board/prices/litellm/tests.rs"),
            *files(RELEASED, "**/*.lock", "**/dot-workban.toml"),
        ],
        "markdown": [*markdown(), *strings_in("src/reconcile/edit/tests/pack_sections.rs")],
        "toml": strings_in("src/reconcile/edit/tests/table.rs"),
        "json": [
            *strings_in("src/reconcile/edit/tests/*.rs", "src/reconcile/edit/launch/tests.rs"),
            *files(SOURCE, "embedded/*/hooks/hooks.json"),
            *files(RELEASED, "**/settings.json"),
        ],
    }
    for target, texts in seeds.items():
        corpus = SOURCE / "fuzz/corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        corpus.with_suffix(".dict").write_text(dictionary(target))
        for text in texts:
            content = text.encode()
            (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
