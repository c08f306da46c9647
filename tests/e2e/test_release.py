"""Each way to install workban, and the whole update loop between two real releases."""

import os
import re
import shutil
import subprocess
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from conftest import SOURCE, eventually

OLD = tomllib.loads((SOURCE / "Cargo.toml").read_text())["package"]["version"]
NEW = "99.0.0"
RULE, NEW_LINE = ".claude/rules/workban.md", "A line that only the new release has."
# One directory for all builds, so that the dependencies are compiled once.
BUILD = os.environ | {"CARGO_TARGET_DIR": str(SOURCE / "target"), "CARGO_NET_OFFLINE": "true"}


def run(*argv, cwd=SOURCE, **env):
    subprocess.run(argv, cwd=cwd, env=BUILD | env, check=True)


def replace(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count == 1, path
    path.write_text(text)


@pytest.fixture(scope="module")
def unpack_crate(tmp_path_factory):
    run("cargo", "package", "--locked", "--no-verify", "--allow-dirty")

    def unpack():
        folder = tmp_path_factory.mktemp("crate")
        # -m: with the crate's old dates, Cargo would take an earlier build for this one.
        run("tar", "-xmf", SOURCE / f"target/package/workban-{OLD}.crate", "--strip-components=1", "-C", folder)
        return folder

    return unpack


@pytest.fixture(scope="module")
def releases(tmp_path_factory, unpack_crate):
    root = tmp_path_factory.mktemp("releases")
    run("minisign", "-G", "-W", "-p", root / "key.pub", "-s", root / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/feed"
        settings = {"WORKBAN_FEED_URL": url, "WORKBAN_SECRET_KEY_FILE": str(root / "key")}
        settings["WORKBAN_PUBLIC_KEYS"] = (root / "key.pub").read_text().split()[-1]
        newer = unpack_crate()
        shutil.copytree(SOURCE / "packaging", newer / "packaging")
        for name in ("Cargo.toml", "Cargo.lock"):
            replace(newer / name, r'(name = "workban"\nversion = )".*"', rf'\1"{NEW}"')
        replace(newer / "embedded/claude/rule.md", r"\Z", f"\n{NEW_LINE}\n")
        replace(newer / "src/reconcile/parts.rs", r'"claude-rule", v\(.*?\)', '"claude-rule", crate::version()')
        for version, source in ((OLD, SOURCE), (NEW, newer)):
            for step in ("build", "sign"):
                run(source / "packaging/release.sh", step, root / version, **settings)

        def publish(version):
            shutil.rmtree(root / "feed", ignore_errors=True)
            return shutil.copytree(root / version, root / "feed")

        yield SimpleNamespace(url=url, publish=publish)
        server.shutdown()


def version(world):
    return world.run("workban", "--version").split()[-1]


INSTALLERS = {
    "sh": ["sh", "-c", "curl -fsSL $URL/install.sh | sh"],
    "pwsh": ["pwsh", "-c", "irm $env:URL/install.ps1 | iex"],
}


@pytest.mark.parametrize("shell", INSTALLERS)
def test_a_script_install_updates_itself_and_then_repairs_the_repo(bare, releases, shell):
    releases.publish(OLD)
    assert "Installed workban" in bare.run(*INSTALLERS[shell], URL=releases.url, WORKBAN_INSTALL_DIR=str(bare.bin))
    bare.set_up()
    releases.publish(NEW)
    assert "in the background" in bare.hook("session", "SessionStart")
    eventually(lambda: version(bare), NEW)
    assert f"repaired {RULE}, .workban.lock" in bare.hook("session", "SessionStart")
    assert NEW_LINE in (bare.repo / RULE).read_text()
    assert bare.run("git", "diff", "--name-only").split() == [RULE, ".workban.lock"]
    bare.run("workban", "check")


@pytest.mark.parametrize("shell", INSTALLERS)
def test_a_script_refuses_a_wrong_checksum(bare, releases, shell):
    with next(releases.publish(OLD).glob("*.tar.gz")).open("ab") as archive:
        archive.write(b"\0")
    output = bare.run(*INSTALLERS[shell], URL=releases.url, WORKBAN_INSTALL_DIR=str(bare.bin), status=None)
    assert "checksum" in output
    assert not list(bare.bin.iterdir())


def test_an_npm_install_is_told_the_command_that_updates_it(bare, releases):
    bare.env["npm_config_prefix"] = str(bare.home)
    bare.run("npm", "install", "--global", "--omit=optional", "--offline", *releases.publish(OLD).glob("*.tgz"))
    bare.set_up()
    assert "waits for Node" in bare.doctor("path")["message"]
    releases.publish(NEW)
    eventually(lambda: f"workban {NEW} is out" in bare.hook("session", "SessionStart"), True)
    assert version(bare) == OLD
    advice = re.search("`(npm install.*)`", bare.hook("session", "SessionStart"))[1]
    bare.run(*advice.split(), npm_config_fetch_retries="0", npm_config_audit="false")
    assert version(bare) == NEW


def test_cargo_installs_the_packaged_crate(bare, unpack_crate):
    run("cargo", "install", "--locked", "--root", bare.home, "--path", unpack_crate())
    bare.set_up()
    assert "cargo install" in bare.run("workban", "update", status=1)


@pytest.mark.registry
def test_cargo_installs_from_a_git_url(bare, unpack_crate):
    # A repository of its own, since this checkout may be shallow or have changes.
    source = unpack_crate()
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "workban"]):
        bare.run("git", "-C", source, *command)
    run("cargo", "install", "--locked", "--root", bare.home, "--git", source.as_uri(), CARGO_NET_OFFLINE="false")
    bare.set_up()
