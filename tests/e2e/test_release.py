"""The release script, each way to install workban, and the whole update loop between two real binaries.

The older binary is the one under test, and the newer one is built from the packaged crate. Both are debug builds, so
that no dependency is compiled again.
"""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import threading
import tomllib
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from conftest import SOURCE, eventually

OLD = tomllib.loads((SOURCE / "Cargo.toml").read_text())["package"]["version"]
NEW = "99.0.0"
RULE, NEW_LINE = ".claude/rules/workban.md", "A line that only the new release has."
BUILD_DIR = Path(os.environ.get("CARGO_TARGET_DIR", SOURCE / "target"))
WORKFLOW_TARGETS = re.findall(r"target: ([\w-]+) }", (SOURCE / ".github/workflows/release.yml").read_text())
# Installed copies of 0.1.0 look for their updates under these names.
TARGETS_OF_0_1_0 = {
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
}
INSTALLERS = {
    "sh": ["sh", "-c", "curl -fsSL $URL/install.sh | sh"],
    "pwsh": ["pwsh", "-c", "irm $env:URL/install.ps1 | iex"],
}


def run(*argv, **env):
    subprocess.run(argv, cwd=SOURCE, env=os.environ | env, check=True)


def replace(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count == 1, path
    path.write_text(text)


def write_script(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)
    return path


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def version(world):
    return world.run("workban", "--version").split()[-1]


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Feed:
    """Makes releases, and serves one of them at a time."""

    def __init__(self, root, url):
        self.root, self.url = root, f"{url}/feed"
        run("minisign", "-G", "-W", "-p", root / "key.pub", "-s", root / "key")
        self.key = (root / "key.pub").read_text().split()[-1]
        self.built_in = {"WORKBAN_FEED_URL": self.url, "WORKBAN_PUBLIC_KEYS": self.key}

    def release(self, version, binaries, **env):
        """Runs the release script on a binary for each target. Only build.sh, which would compile it, is replaced."""
        source = self.root / f"source-{version}"
        shutil.copytree(SOURCE / "packaging", source / "packaging")
        shutil.copy(SOURCE / "LICENSE", source)
        (source / "Cargo.toml").write_text(f'version = "{version}"\n')
        write_script(source / "packaging/build.sh", 'echo "$BINARY"')

        script, folder = source / "packaging/release.sh", self.root / version
        env |= self.built_in | {"WORKBAN_SECRET_KEY_FILE": str(self.root / "key")}
        for target, binary in binaries.items():
            run(script, "build", folder, target, BINARY=str(binary), **env)
        run(script, "sign", folder, **env)
        return folder

    def publish(self, version):
        shutil.rmtree(self.root / "feed", ignore_errors=True)
        return shutil.copytree(self.root / version, self.root / "feed")

    def name_in_config(self, world):
        """For the binary under test, which has no feed built in."""
        config = world.home / ".config/workban/config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(f'[update]\nurl = "{self.url}"\npublic_keys = ["{self.key}"]\n')
        return config


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    root = tmp_path_factory.mktemp("releases")
    with serving(partial(SimpleHTTPRequestHandler, directory=root)) as url:
        yield Feed(root, url)


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    """The packaged crate, unpacked."""
    target, folder = tmp_path_factory.mktemp("target"), tmp_path_factory.mktemp("crate")
    run("cargo", "package", "--locked", "--offline", "--no-verify", "--allow-dirty", "--target-dir", target)
    # -m: with the crate's old dates, Cargo would take an earlier build for this one.
    run("tar", "-xmf", target / f"package/workban-{OLD}.crate", "--strip-components=1", "-C", folder)
    return folder


def cargo_install(root, *arguments, **env):
    # The build directory has the compiled dependencies. The target directory is another, so that the binary under test
    # is not overwritten.
    env |= {"CARGO_BUILD_BUILD_DIR": str(BUILD_DIR), "CARGO_TARGET_DIR": str(root / "target"), "CARGO_INCREMENTAL": "0"}
    run("cargo", "install", "--locked", "--debug", "--root", root, *arguments, **env)


@pytest.fixture(scope="module")
def newer_cargo_root(tmp_path_factory, crate, feed):
    """Where Cargo has installed the packaged crate, with a higher version, a changed part and a built-in feed."""
    root = tmp_path_factory.mktemp("cargo")
    source = shutil.copytree(crate, root / "source")
    for name in ("Cargo.toml", "Cargo.lock"):
        replace(source / name, r'(name = "workban"\nversion = )".*"', rf'\1"{NEW}"')
    replace(source / "embedded/tasks/rules/workban.md", r"\Z", f"\n{NEW_LINE}\n")
    replace(
        source / "src/agent/place/shared.rs", r"(fn rule_part.*\n.*\n.*\n\s+version: ).*", r"\1Version::new(99, 0, 0),"
    )
    cargo_install(root, "--offline", "--path", source, **feed.built_in)
    return root


@pytest.fixture(scope="module")
def releases(tmp_path_factory, feed, newer_cargo_root):
    # The binaries are built for glibc, as 0.1.0 was. So they find an update only if the feed serves that target too.
    target = f"{platform.machine()}-unknown-linux-musl"
    under_test = os.environ.get("WORKBAN_BIN", BUILD_DIR / "debug/workban")
    for version, binary in ((OLD, under_test), (NEW, newer_cargo_root / "bin/workban")):
        stripped = tmp_path_factory.mktemp("binary") / "workban"
        run("strip", "-o", stripped, binary)
        feed.release(version, {target: stripped})
    return feed


@pytest.mark.parametrize("shell", INSTALLERS)
def test_a_script_install_updates_itself_and_then_repairs_the_repo(bare, releases, shell):
    releases.publish(OLD)
    assert "Installed workban" in bare.run(*INSTALLERS[shell], URL=releases.url, WORKBAN_INSTALL_DIR=str(bare.bin))
    config = releases.name_in_config(bare)
    bare.set_up()

    releases.publish(NEW)
    assert "in the background" in bare.hook("session", "SessionStart")
    eventually(lambda: version(bare), NEW)
    assert RULE in bare.hook("session", "SessionStart").partition("repaired")[2]
    assert NEW_LINE in (bare.repo / RULE).read_text()
    assert bare.run("git", "diff", "--name-only").split() == [RULE, ".workban.lock", "AGENTS.md"]
    bare.run("workban", "check")

    config.unlink()
    assert "is up to date" in bare.run("workban", "update"), "the built-in feed and key are used"


@pytest.mark.parametrize("shell", INSTALLERS)
def test_a_script_refuses_a_wrong_checksum(bare, releases, shell):
    with next(releases.publish(OLD).glob("*.tar.gz")).open("ab") as archive:
        archive.write(b"\0")
    output = bare.run(*INSTALLERS[shell], URL=releases.url, WORKBAN_INSTALL_DIR=str(bare.bin), status=None)
    assert "checksum" in output
    assert not list(bare.bin.iterdir())


@pytest.fixture
def registry():
    """An npm registry that has no package, and records what it is asked for."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        def do_POST(self):
            self.do_GET()

    with serving(Handler) as url:
        yield SimpleNamespace(url=url, requests=requests)


@pytest.mark.parametrize("npm", ["npm-10", "npm-12"])
def test_npm_installs_and_updates_without_asking_a_registry(bare, releases, registry, npm):
    write_script(bare.bin / "npm", f'exec node-24 {shutil.which(npm)} "$@"')
    bare.env |= {"npm_config_prefix": str(bare.home), "npm_config_registry": registry.url}
    bare.env["npm_config_update_notifier"] = "false"
    releases.name_in_config(bare)

    releases.publish(OLD)
    documented = re.search(r"npm install .*\$FEED.*\.tgz\"", (SOURCE / "docs/setup.md").read_text())[0]
    bare.run("sh", "-c", documented, FEED=releases.url)
    bare.set_up()
    assert "waits for Node" in bare.doctor("path")["message"]

    releases.publish(NEW)
    eventually(lambda: f"workban {NEW} is out" in bare.hook("session", "SessionStart"), True)
    assert version(bare) == OLD
    advice = re.search("`(npm install.*)`", bare.hook("session", "SessionStart"))[1]
    bare.run(*advice.split())
    assert version(bare) == NEW
    assert registry.requests == []

    # The manual warns of this command. It also shows that the registry above would have seen a request.
    bare.run("npm", "update", "--global", status=1)
    assert "/workban" in registry.requests


def test_cargo_installs_the_packaged_crate(bare, newer_cargo_root, feed):
    (bare.bin / "workban").symlink_to(newer_cargo_root / "bin/workban")
    bare.set_up()

    feed.release("100.0.0", {"x86_64-unknown-linux-gnu": write_script(bare.home / "workban", "true")})
    feed.publish("100.0.0")
    assert "cargo install" in bare.run("workban", "update", status=1)


@pytest.mark.registry
def test_cargo_installs_from_a_git_url(bare):
    # A repository of its own, since this checkout may be shallow or have changes.
    # It has more than the crate, since Cargo looks at every package in a repository.
    source = shutil.copytree(SOURCE, bare.home / "source", ignore=shutil.ignore_patterns(".git", "target", "corpus"))
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "workban"]):
        bare.run("git", "-C", source, *command)
    cargo_install(bare.home, "--git", source.as_uri())
    bare.set_up()


@pytest.fixture(scope="module")
def all_platforms(tmp_path_factory, feed):
    """A release for the workflow's targets, in which each binary is a script that prints its target."""
    binaries = {}
    for target in WORKFLOW_TARGETS:
        name = "workban.exe" if "windows" in target else "workban"
        binaries[target] = write_script(tmp_path_factory.mktemp(target) / name, f"echo workban {target}")
    return feed.release("1.0.0", binaries, WORKBAN_RELEASE_URL="https://releases.example/v1.0.0")


def test_the_feed_serves_every_target_that_was_ever_released(all_platforms):
    targets = json.loads((all_platforms / "latest.json").read_text())["targets"]
    assert set(targets) == TARGETS_OF_0_1_0 | set(WORKFLOW_TARGETS)
    for target, archive in targets.items():
        assert archive["url"] == f"workban-1.0.0-{target.replace('-gnu', '-musl')}.tar.gz"
        assert archive["sha256"] == sha256(all_platforms / archive["url"])


@pytest.mark.parametrize(
    ("system", "cpu", "expected"),
    [
        ("Linux", "x86_64", "Installed workban x86_64-unknown-linux-musl"),
        ("Linux", "aarch64", "Installed workban aarch64-unknown-linux-musl"),
        ("Darwin", "arm64", "Installed workban aarch64-apple-darwin"),
        ("Darwin", "x86_64", "Installed workban x86_64-apple-darwin"),
        ("Linux", "riscv64", "error: the release has no build for Linux on riscv64"),
    ],
)
@pytest.mark.usefixtures("all_platforms")
def test_the_script_picks_the_binary_for_the_machine(bare, feed, system, cpu, expected):
    script = feed.publish("1.0.0") / "install.sh"
    write_script(bare.bin / "uname", f'if [ "$1" = -s ]; then echo {system}; else echo {cpu}; fi')
    assert expected in bare.run("sh", script, status=None)


@pytest.mark.usefixtures("all_platforms")
def test_the_script_needs_only_the_programs_that_alpine_has(bare, feed):
    script = feed.publish("1.0.0") / "install.sh"
    bare.run("busybox", "--install", "-s", bare.bin)
    assert "-unknown-linux-musl in " in bare.run(bare.bin / "sh", script, PATH=str(bare.bin))


@pytest.mark.parametrize(("shell", "version"), [("sh", "2.0.0"), ("pwsh", "3.0.0")])
def test_a_script_takes_a_glibc_binary_if_there_is_no_other(bare, feed, shell, version):
    binary = write_script(bare.home / "workban", "echo workban for glibc")
    feed.release(version, {f"{platform.machine()}-unknown-linux-gnu": binary})
    feed.publish(version)
    assert "Installed workban for glibc" in bare.run(*INSTALLERS[shell], URL=feed.url)


def test_the_formula_names_each_archive_at_a_lasting_url(all_platforms):
    formula = all_platforms / "workban.rb"
    run("ruby", "-wc", formula)

    found = {}
    for system, block in re.findall(r"(?ms)^  on_(\w+) do$(.*?)^  end$", formula.read_text()):
        for cpu, url, checksum in re.findall(r'on_(\w+) do\s+url "(.*)"\s+sha256 "(.*)"', block):
            name = url.removeprefix("https://releases.example/v1.0.0/")
            assert checksum == sha256(all_platforms / name)
            found[system, cpu] = name
    assert found == {
        ("macos", "arm"): "workban-1.0.0-aarch64-apple-darwin.tar.gz",
        ("macos", "intel"): "workban-1.0.0-x86_64-apple-darwin.tar.gz",
        ("linux", "arm"): "workban-1.0.0-aarch64-unknown-linux-musl.tar.gz",
        ("linux", "intel"): "workban-1.0.0-x86_64-unknown-linux-musl.tar.gz",
    }
