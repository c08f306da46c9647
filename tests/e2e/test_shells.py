"""Completions in their real shells, and the pre-commit hook."""

import shutil

import pytest

from conftest import SOURCE

BASH = "source ../script; COMP_WORDS=(workban task cl); COMP_CWORD=2; _workban workban cl task; echo $COMPREPLY"
# zsh completes only on a terminal.
ZSH = """zmodload zsh/zpty; zpty shell zsh -f
zpty -w shell 'autoload -U compinit; compinit -u; source ../script'
zpty -w -n shell $'workban task cl\t'
zpty -r -m shell seen '*aim*'; echo cl${seen##*cl}"""
PWSH = "Get-Content -Raw ../script | iex; (TabExpansion2 'workban task cl' 15).CompletionMatches.CompletionText"


@pytest.mark.parametrize(
    ("name", "shell", "code"),
    [
        ("bash", "bash", BASH),
        ("zsh", "zsh", ZSH),
        ("fish", "fish", "source ../script; complete -C 'workban task cl'"),
        ("powershell", "pwsh", PWSH),
    ],
)
def test_completions(world, name, shell, code):
    (world.home / "script").write_text(world.run("workban", "completions", name))
    assert "claim" in world.run("timeout", "60", shell, "-c", code)


def test_pre_commit(world):
    hooks = world.home / "hooks"
    hooks.mkdir()
    shutil.copy(SOURCE / ".pre-commit-hooks.yaml", hooks)
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Hooks"]):
        world.run("git", "-C", hooks, *command)
    assert "Passed" in world.run("pre-commit", "try-repo", hooks, "--all-files")
    (world.repo / ".claude/rules/workban.md").write_text("Do as you like.\n")
    assert "-Do as you like." in world.run("pre-commit", "try-repo", hooks, "--all-files", status=1)
