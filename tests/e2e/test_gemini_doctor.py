"""Asks both the real Gemini CLI and `doctor` whether the guard runs, and requires the same answer."""

import json

import pytest

from drive_gemini import USER_SETTINGS, prepare_home, run_session
from test_doctor import Row, assert_agreement, change_files, prepare, replace

# Paths start from the home.
USER, PROJECT = ".gemini/settings.json", "shop/.gemini/settings.json"
SYSTEM, DEFAULTS = "/etc/gemini-cli/settings.json", "/etc/gemini-cli/system-defaults.json"
FOLDERS = ".gemini/trustedFolders.json"

GUARD = "workban hook guard --agent gemini; exit 0"
OFF, ON = {"hooksConfig": {"enabled": False}}, {"hooksConfig": {"enabled": True}}
DISABLED, NONE_DISABLED = {"hooksConfig": {"disabled": [GUARD]}}, {"hooksConfig": {"disabled": []}}
WRITE = {"name": "write_file", "input": {"file_path": "a.txt", "content": "x"}}
ACTIONS, GUARD_OFF = {"GITHUB_SHA": "abc"}, {"WORKBAN_GUARD": "off"}
LET_THROUGH = {"security": USER_SETTINGS["security"] | {"environmentVariableRedaction": {"allowed": ["WORKBAN_GUARD"]}}}


def without_carrier(text):
    return text.replace('"env"', '"unused"')


ROWS = {
    "comments": Row(True, {PROJECT: replace("{", "{ // ours\n")}),
    "byte_order_mark": Row(False, {PROJECT: replace("{", "\ufeff{")}, user_scope=True),
    "subdirectory": Row(False, start_in="shop/src"),
    "subdirectory_with_user_scope": Row(True, {PROJECT: OFF}, start_in="shop/src", user_scope=True),
    "off_for_user": Row(False, {USER: {"hooksConfig": {"enabled": "false"}}}),
    "off_for_user_on_for_project": Row(True, {USER: OFF, PROJECT: ON}),
    "off_for_system": Row(False, {SYSTEM: OFF, PROJECT: ON}),
    "off_by_default": Row(False, {DEFAULTS: OFF}),
    "off_in_an_insecure_system_file": Row(True, {"shop/s.json": OFF}, {"GEMINI_CLI_SYSTEM_SETTINGS_PATH": "s.json"}),
    "disabled_by_user": Row(False, {USER: DISABLED, PROJECT: NONE_DISABLED}),
    "untrusted": Row(False, {FOLDERS: replace("TRUST_FOLDER", "DO_NOT_TRUST")}, user_scope=True),
    "trusted_by_variable": Row(True, {FOLDERS: "{}"}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}),
    "guard_off_in_env_file": Row(False, {"shop/.env": 'export WORKBAN_GUARD="off" # for now\n'}),
    "guard_off_in_github_actions": Row(False, env=ACTIONS | GUARD_OFF),
    "guard_off_hidden_from_older_entries": Row(True, {PROJECT: without_carrier}, ACTIONS | GUARD_OFF),
    "guard_off_let_through": Row(False, {PROJECT: without_carrier, USER: LET_THROUGH}, ACTIONS | GUARD_OFF),
    "timeout_in_seconds": Row(False, {PROJECT: replace("10000", "1")}),
    "without_agent": Row(False, {PROJECT: replace("guard --agent gemini", "guard")}),
    "matcher_with_part_of_a_name": Row(True, {PROJECT: replace("write_file|", "write|")}),
}


def set_up(world, row, request):
    world.run("workban", "init", "--agents", "gemini")
    prepare_home(world.home, world.repo)
    prepare(world, row)
    if row.user_scope:
        world.run("workban", "init", "--global", "--yes", "--agents", "gemini")
    change_files(world, row, request)
    return world.home / row.start_in


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS.keys())
def test_doctor_agrees_with_gemini(world, row, request):
    directory = set_up(world, row, request)
    session = run_session(directory, [WRITE], home=world.home, path=[str(world.bin)], env=row.env, trust=False)
    # These are the statuses for invalid settings and for an untrusted folder.
    assert session.tool_results or session.exit_code in (52, 55), session.stderr
    assert_agreement(row, session.tool_results, world.doctor("gemini-guard", directory, **row.env))


def test_two_spellings_give_gemini_one_briefing(world):
    world.run("workban", "init", "--agents", "gemini")
    world.run("workban", "init", "--global", "--yes", "--agents", "gemini")
    settings = world.home / USER
    settings.write_text(settings.read_text().replace('"workban hook', '"env workban hook'))

    session = run_session(world.repo, [WRITE], home=world.home, path=[str(world.bin)])
    assert json.dumps(session.hook_context).count("workban project") == 1
