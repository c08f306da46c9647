#!/usr/bin/env python3
"""Brings embedded/prices.txt up to date with a copy of LiteLLM's model_prices_and_context_window.json.

It adds the models that are new, and a dated line for each price that has changed. It never changes
or removes a line, so the past keeps its prices. What the fields mean is for workban itself to know.
"""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

LIST = Path(__file__).resolve().parent.parent / "embedded" / "prices.txt"
NO_START = "-"
FROM_LITELLM = "litellm"
ANNOUNCED = "announced"
SCHEDULE = "scheduled_pricing"

# The vendors' own entries for the models that coding agents use.
WANTED = re.compile(
    r"claude-[^:]+|gpt-(4o|4\.1|[5-9]|\d\d|daybreak).*|o\d.*"
    r"|gemini/(gemini-(\d|flash|pro)|gemma-[4-9]).*|github_copilot/mai-.*"
    r"|xai/grok-.*|deepseek/deepseek-.*|moonshot/kimi-.*|zai/glm-.*|minimax/minimax-.*"
    r"|dashscope/qwen\d[\d.]*-(coder|max|plus|flash)[a-z-]*"
)
UNWANTED = re.compile(r"audio|tts|search|vision|beta|experimental|gv2|healthcare|-law|rosalind")
TEXT_MODES = ("chat", "responses")
DATED = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")

STANDARD = ("input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost")
PRICE_FIELD = re.compile(
    r"((input|output)_cost_per_token|cache_(read|creation)_input_token_cost)"
    r"(_above_1hr)?(_above_\d+k_tokens)?(_priority|_fast|_ultrafast|_flex|_batches)?"
    r"|tiered_pricing|provider_specific_entry|regional_\w+|search_context_cost_per_query"
)


@dataclass
class Line:
    model: str
    since: str
    source: str
    fields: Fields

    @classmethod
    def parse(cls, text: str) -> "Line":
        model, since, source, fields = text.split(" ", 3)
        return cls(model, since, source, json.loads(fields))

    def __str__(self) -> str:
        fields = json.dumps(self.fields, sort_keys=True, separators=(",", ":"))
        return f"{self.model} {self.since} {self.source} {fields}"


def standard(fields: Fields) -> list[float | None]:
    return [fields.get(name) for name in STANDARD]


def price_fields(entry: Fields) -> Fields:
    return {field: value for field, value in entry.items() if PRICE_FIELD.fullmatch(field)}


def select(litellm: dict[str, Fields]) -> dict[str, Fields]:
    """Returns the entries of the wanted models, by their names without a provider."""
    models = {}
    for key, entry in litellm.items():
        name = key.lower()
        is_priced = "tiered_pricing" in entry or None not in standard(entry)[:2]
        if WANTED.fullmatch(name) and not UNWANTED.search(name) and entry.get("mode") in TEXT_MODES and is_priced:
            models[name.rpartition("/")[2]] = entry

    # workban finds a dated name by the plain one, so it needs a line only for a price of its own.
    selected = {name: fields for name, fields in models.items() if not DATED.search(name)}
    for name in sorted(models.keys() - selected.keys(), reverse=True):
        plain = selected.setdefault(DATED.sub("", name), models[name])
        if standard(plain) != standard(models[name]):
            selected[name] = models[name]
    return selected


def new_line(model: str, fields: Fields, history: list[Line], today: str) -> Line | None:
    """Returns the line that LiteLLM's entry calls for, if any, and says what a person should check."""
    if not history:
        print(f"{model}: new")
        return Line(model, NO_START, FROM_LITELLM, fields)

    seen = next((line.fields for line in reversed(history) if line.source == FROM_LITELLM), {})
    current = next(line.fields for line in reversed(history) if line.since <= today)
    if fields == seen:
        return None
    if standard(fields) == standard(seen) != standard(current):
        print(f"{model}: kept, since LiteLLM still has the price that a later line replaced")
        return None

    print(f"{model}: changed from {today}; correct the day if the vendor names another")
    if dropped := sorted(seen.keys() - fields.keys()):
        print(f"{model}: still follows the earlier line for {', '.join(dropped)}")
    return Line(model, today, FROM_LITELLM, fields)


def announced_lines(model: str, entry: Fields, history: list[Line], today: str) -> list[Line]:
    """Returns a line for each change that LiteLLM has scheduled for a later day that has none."""
    fields, lines = price_fields(entry), []
    for change in sorted(entry.get(SCHEDULE, []), key=lambda change: change["effective_at"]):
        fields = fields | price_fields(change)
        day = change["effective_at"][: len(today)]
        if day > today and all(line.since != day for line in history):
            print(f"{model}: announced for {day}")
            lines.append(Line(model, day, ANNOUNCED, fields))
    return lines


def updated(text: str, litellm: dict[str, Fields], today: str) -> str:
    header, _, body = text.partition("\ndate ")
    made, *rows = body.splitlines()
    if today < made:
        raise ValueError(f"the list is from {made}, so a change from {today} would reprice the past")
    models = select(litellm)
    if not models:
        raise ValueError("LiteLLM's file has none of the wanted models")

    lines = [Line.parse(row) for row in rows if row]
    for model, entry in sorted(models.items()):
        history = [line for line in lines if line.model == model]
        if line := new_line(model, price_fields(entry), history, today):
            lines.append(line)
        lines += announced_lines(model, entry, history, today)
    lines.sort(key=lambda line: (line.model, line.since))
    return f"{header}\ndate {today}\n\n" + "".join(f"{line}\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("litellm", type=Path, help="LiteLLM's JSON file")
    parser.add_argument("--list", type=Path, default=LIST, help="the list to update (default: the embedded one)")
    today = datetime.now(UTC).date()
    parser.add_argument("--date", type=date.fromisoformat, default=today, help="when changes begin (default: today)")
    args = parser.parse_args()
    try:
        litellm = json.loads(args.litellm.read_bytes())
        text = updated(args.list.read_text(encoding="utf-8"), litellm, args.date.isoformat())
        args.list.write_text(text, encoding="utf-8", newline="\n")
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot update {args.list} from {args.litellm}: {error}")


if __name__ == "__main__":
    main()
