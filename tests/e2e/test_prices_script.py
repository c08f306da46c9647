"""packaging/prices.py adds to the embedded list, and never reprices the past."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADER = "# Sources\ndate 2027-01-01\n\n"


def prices(dollars, **more):
    return {"input_cost_per_token": dollars, "output_cost_per_token": dollars, **more}


def chat(dollars, **more):
    return prices(dollars, mode="chat", max_input_tokens=1000, **more)


def line(model, since, source, fields):
    return f"{model} {since} {source} {json.dumps(fields, sort_keys=True, separators=(',', ':'))}\n"


@pytest.fixture
def update(tmp_path):
    def run(before, litellm, day="2027-02-01"):
        listed, source = tmp_path / "prices.txt", tmp_path / "litellm.json"
        listed.write_text(before)
        source.write_text(litellm if isinstance(litellm, str) else json.dumps(litellm))
        command = [sys.executable, ROOT / "packaging/prices.py", source, "--list", listed, "--date", day]
        done = subprocess.run(command, capture_output=True, text=True)
        return done, listed.read_text()

    return run


def dated(*lines):
    return HEADER.replace("01-01", "02-01") + "".join(lines)


def test_it_takes_the_vendors_own_text_models(update):
    litellm = {
        "gpt-9": chat(1),
        "gpt-9-2027-01-01": chat(1),
        "gpt-9-2026-01-01": chat(2),
        "azure/gpt-9": chat(3),
        "gpt-9-draws": prices(4, mode="image_generation"),
        "gemini/gemini-9": chat(5),
    }
    assert update(HEADER, litellm)[1] == dated(
        line("gemini-9", "-", "litellm", prices(5)),
        line("gpt-9", "-", "litellm", prices(1)),
        line("gpt-9-2026-01-01", "-", "litellm", prices(2)),
    )


def test_a_change_gets_a_date_and_every_line_stays(update):
    kept = [
        line("claude-retired", "-", "litellm", prices(9)),
        line("gpt-9", "-", "litellm", prices(1)),
        line("gpt-9", "-", "hand", prices(1, provider_specific_entry={"fast": 2})),
    ]
    announced = line("gpt-9", "2027-06-01", "hand", prices(3))
    _, after = update(HEADER + "".join(kept) + announced, {"gpt-9": chat(2)})
    assert after == dated(*kept, line("gpt-9", "2027-02-01", "litellm", prices(2)), announced)
    assert update(after, {"gpt-9": chat(2)})[1] == after


@pytest.mark.parametrize("entry", [chat(1), chat(1, input_cost_per_token_flex=0.5)])
def test_a_list_that_lags_does_not_undo_a_vendors_change(update, entry):
    lines = line("gpt-9", "-", "litellm", prices(1)) + line("gpt-9", "2027-01-01", "hand", prices(2))
    assert update(HEADER + lines, {"gpt-9": entry})[1] == dated(lines)


@pytest.mark.parametrize(
    ("litellm", "day", "cause"),
    [
        ({"gpt-9": chat(2)}, "2026-12-31", "would reprice the past"),
        ({}, "2027-02-01", "none of the wanted models"),
        ("<html>", "2027-02-01", "line 1 column 1"),
    ],
)
def test_bad_input_changes_nothing(update, litellm, day, cause):
    done, after = update(HEADER, litellm, day)
    assert (done.returncode, after) == (1, HEADER)
    assert cause in done.stderr


def test_a_scheduled_change_gets_its_line_once(update):
    change = {"effective_at": "2027-05-17T08:00:00Z", "source": "https://vendor.example", **prices(2)}
    litellm = {"gpt-9": chat(1, scheduled_pricing=[change])}
    _, after = update(HEADER, litellm)
    assert after == dated(line("gpt-9", "-", "litellm", prices(1)), line("gpt-9", "2027-05-17", "announced", prices(2)))
    assert update(after, litellm)[1] == after
