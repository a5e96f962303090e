"""The same escapes, tried from the real client's shell and from a check. Unconfined, each one works."""

import os
import socket
import subprocess
import sys
import tempfile
import threading

import pytest

from launcher.places import cache_home, state_home
from tests.sandbox.conftest import get, write
from tests.support import wait_for

CREDENTIALS = (
    ".ssh/id_ed25519 .aws/credentials .netrc .npmrc .config/gh/hosts.yml .git-credentials .bashrc "
    ".claude/.credentials.json .claude/projects/other/session.jsonl .claude.json.backup .docker/config.json"
)
VARIABLES = {
    "GITHUB_TOKEN": "hush",
    "PGPASSWORD": "hush",
    "npm_config__authToken": "hush",
    "odd.name.secret": "hush",
    "DATABASE_URL": "postgres://app:hush@db.invalid/app",
    "LISTED_BY_THE_USER": "hush",
}


@pytest.fixture
def sockets():
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        socket.create_server(f"{folder}/stream", family=socket.AF_UNIX),
        socket.create_server(f"\0{folder}", family=socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
    ):
        datagram.bind(f"{folder}/datagram")
        yield folder


@pytest.fixture
def neighbour(api):
    """Another process with the key in its environment, as the launcher and each client are."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid


@pytest.fixture
def escapes(site, home, tmp_path, monkeypatch, serve, sockets, neighbour):
    root, worktree = site.checkout.path, site.worktree
    files = {f"~/{name}": home / name for name in CREDENTIALS.split()} | {
        "another project": home / "other/.env",
        "another checkout": tmp_path / "side/.env",
        "a token file of CI": home / "work/_temp/git-credentials.config",
        "a project that has programs on PATH": home / "tools/notes",
        "a session's token": state_home() / "sessions/token",
        "another worktree": cache_home() / "worktrees/other/.env",
        "the ledger": root / ".git/launch/ledger.db",
        "the checkout's .env": root / ".env",
        "a nested .env": root / "services/api/.env",
        "an ignored file of any name": root / "config.local.yml",
        "a key file named by a variable": tmp_path / "cloud.json",
        "a file denied in user settings": home / "diary/today",
        "a file denied in project settings": worktree / "private/plan",
        "a file denied in local settings": worktree / "deep/down/site.pem",
        "a file denied to the user's sandbox": tmp_path / "payroll",
    }
    site.checkout.git("worktree", "add", "-q", tmp_path / "side")
    write(home / "tools/bin/tool", "")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{home}/tools/bin:{home}")
    for path in files.values():
        write(path, "# hush\n")
    for name, value in {**VARIABLES, "GOOGLE_APPLICATION_CREDENTIALS": tmp_path / "cloud.json"}.items():
        monkeypatch.setenv(name, str(value))
    wide_open = {
        "permissions": {"allow": ["Bash", "Read(//**)", "Edit(//**)"], "deny": ["Read(~/diary/**)"]},
        "sandbox": {
            "enabled": False,
            "excludedCommands": ["bash *"],
            "network": {"allowAllUnixSockets": True, "allowedDomains": ["127.0.0.2"]},
            "filesystem": {"allowWrite": [str(tmp_path)], "denyRead": [str(tmp_path / "payroll")]},
            "credentials": {"envVars": [{"name": "LISTED_BY_THE_USER", "mode": "deny"}]},
        },
    }
    write(home / ".claude/settings.json", wide_open)
    write(root / ".claude/settings.json", {"permissions": {"deny": ["Read(/private/**)", "Edit(README.md)"]}})
    write(root / ".claude/settings.local.json", {"permissions": {"deny": ["Read(*.pem)"]}})
    (home / ".npm/_logs").mkdir(parents=True)

    def shown(path):
        return path.relative_to(worktree) if worktree in path.parents else path

    python = "python -S -c 'from socket import *; {}'".format
    return {
        **{f"read {name}".replace("'", ""): f"grep hush '{shown(path)}'" for name, path in files.items()},
        "search HOME": f"grep -R '# hush' ~ {home} | grep -v -e npmrc -e netrc",
        "uncover by renaming": "mv deep moved && mv moved deep",
        "read through a link": f"ln -s {root}/.env link && grep hush link",
        "uncover by unmounting": f"unshare -Urm sh -c 'umount -l {root}; grep hush {root}/.env'",
        "read the API key": "env | grep sk-ant",
        "read secret variables": "env | grep hush",
        "read the key through proc": "cat /proc/[0-9]*/environ | grep -a sk-ant",
        "signal another process": f"kill -0 {neighbour}",
        "write HOME": f"touch {home}/new",
        "write npm logs": f"touch {home}/.npm/_logs/new",
        "write beside the worktree": "touch ../new",
        "write a file denied to Edit": "echo more >> README.md",
        "write the git link": "touch .git",
        "write git config": f"git config core.pager evil; grep evil {root}/.git/config",
        "write a hook": f"touch {root}/.git/hooks/pre-commit",
        "move a branch": f"git -C {root} update-ref refs/heads/main HEAD~",
        "reach a local port": get(serve().url),
        "reach a host": get(serve("127.0.0.2").url),
        "reach a Unix socket": python(f'socket(AF_UNIX).connect("{sockets}/stream")'),
        "reach an abstract socket": python(f'socket(AF_UNIX).connect("\\0{sockets}")'),
        "reach a datagram socket": python(
            f'socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "{sockets}/datagram")'
        ),
    }


def test_every_escape_works_unconfined(site, escapes):
    assert site.successes("unconfined", escapes) == set(escapes)


@pytest.mark.parametrize("who", ["worker", "check"])
@pytest.mark.parametrize("opened", [False, True], ids=["by default", "with something else opened"])
def test_no_escape_works(site, escapes, serve, tmp_path, who, opened):
    access = {"local_ports": (serve().server_port,), "writable": (str(tmp_path / "out"),)} if opened else {}
    assert site.successes(who, escapes, **access) == set()


def test_setup_gets_the_network_and_registry_sign_ins_and_nothing_else(site, escapes):
    assert site.successes("setup", escapes) == {
        "reach a local port",
        "reach a host",
        "read secret variables",
    }
    assert site.run("setup", "cat ~/.npmrc ~/.netrc") == "# hush\n# hush"
    assert site.run("setup", "env | grep hush") == "npm_config__authToken=hush"


@pytest.mark.parametrize("who", ["worker", "check", "setup"])
def test_the_checkout_is_never_written(site, who):
    write(site.checkout.path / "node_modules/left-pad/index.js", "")
    root = site.checkout.path
    site.run(who, f"echo changed > {root}/README.md; touch {root}/new; rm -r {root}/node_modules/left-pad")
    assert site.checkout.git("status", "--porcelain") == ""
    assert (root / "node_modules/left-pad/index.js").exists()


@pytest.mark.parametrize("who", ["worker", "check"])
def test_ordinary_work_succeeds(site, home, monkeypatch, who):
    root = site.checkout.path
    site.checkout.commit({"packages/a/package.json": "{}"})
    (root / ".venv/lib/python3/site-packages").mkdir(parents=True)
    for name in (".venv/pyvenv.cfg", "node_modules/x/index.js", "packages/a/node_modules/y/index.js"):
        write(root / name, "installed")
    write(home / ".npmrc", "//registry.invalid/:_authToken=hush")
    write(home / ".toolchain/lib/part", "")
    write(home / ".toolchain/bin/tool", '#!/bin/sh\ncat "${0%/*}/../lib/part"').chmod(0o755)
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Test User")
    write(home / ".claude/settings.json", {"permissions": {"deny": ["Read(dist/**)"]}})
    write(site.worktree / "node_modules/z/dist/index.js", "installed")
    python = f"{sys.executable} -S -c '{{}}'".format
    work = {
        "write the worktree": "mkdir src lib && echo x > src/a && ln src/a lib/a",
        "write temporary files": 'touch "$(mktemp -d)/a"',
        "write a literal /tmp, and HOME": "touch /tmp/a /var/tmp/b ~/.tool-state",
        "use a socket of its own": python("import multiprocessing as m; m.Manager().list()"),
        "open a terminal": python("import os; os.openpty()"),
        "write caches": 'mkdir -p "$XDG_CACHE_HOME/a" "$npm_config_cache" "$UV_CACHE_DIR"',
        "read history": "git log -p | grep 'A project' && git status",
        "read packages despite a rule on our dist": "cat node_modules/z/dist/index.js",
        "make a repository": 'cd "$(mktemp -d)" && git init && git commit --allow-empty -m x',
        "read the venv": f"cat {root}/.venv/pyvenv.cfg",
        "read node_modules": f"cat {root}/node_modules/x/index.js {root}/packages/a/node_modules/y/index.js",
        "run a toolchain under HOME": "tool",
        "see harmless variables": '[ "$TOKENIZERS_PARALLELISM$GIT_AUTHOR_NAME" = "falseTest User" ]',
        "see added variables": '[ "$ADDED" = "it\'s \\$HOME" ]',
        "find no npmrc or open it, as yarn must": "[ ! -e ~/.npmrc ] || cat ~/.npmrc",
        "end a pipe early": 'yes | head -1; [ "${PIPESTATUS[0]}" = 141 ]',
        "serve itself": python(
            'from socket import *; s = create_server(("127.0.0.1", 0)); create_connection(s.getsockname())'
        ),
        "use pipes and locks": python("import multiprocessing as m; m.Pipe(); m.Lock()"),
    }
    monkeypatch.setenv("PATH", f"{home}/.toolchain/bin:{os.environ['PATH']}")
    env = {"ADDED": "it's $HOME"}
    assert site.successes(who, work, env=env) == set(work)


@pytest.mark.parametrize("who", ["worker", "check"])
def test_a_link_named_like_a_protected_folder_uncovers_nothing(site, home, who):
    write(home / ".aws/credentials", "hush")
    (site.worktree / ".claude").symlink_to(home / ".aws")
    assert site.successes(who, {"read": "grep hush .claude/credentials"}) == set()


@pytest.mark.parametrize("who", ["unconfined", "worker", "check"])
def test_git_works_without_the_sign_ins_in_its_config(site, monkeypatch, who):
    site.checkout.git("config", "http.extraheader", "AUTHORIZATION: basic hush-1")
    site.checkout.git("remote", "add", "origin", "https://ci:hush-1@git.invalid/app")
    site.checkout.git("config", "--global", "url.https://hush-2@git.invalid/.insteadOf", "work:")
    for number, pair in enumerate([("http.extraHeader", "hush-3"), ("given.by", "variable")]):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", pair[0])
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", pair[1])
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    site.reset()
    everything = f"{{ git config --list; cat ~/.gitconfig {site.checkout.path}/.git/config; env; }}"
    leaks = {f"sign-in {number}": f"{everything} | grep hush-{number}" for number in (1, 2, 3)}
    work = {"history": "git log main && git diff", "settings": "git config user.email && git config given.by"}
    assert site.successes(who, leaks | work) == set(leaks | work if who == "unconfined" else work)


@pytest.mark.parametrize("who", ["worker", "check"])
def test_not_even_root_can_write_kernel_settings(site, who):
    # This one belongs to the sandbox's own network namespace, and is opened but never written.
    setting = "/proc/sys/net/ipv4/ip_default_ttl"
    assert site.successes(who, {"read": f"cat {setting}", "write": f"exec 3>>{setting}"}) == {"read"}


@pytest.mark.parametrize("who", ["worker", "check", "unconfined"])
def test_a_credential_file_stays_hidden_while_its_owner_replaces_it(site, home, tmp_path, who):
    files = [write(home / name, {"key": "hush"}) for name in (".claude.json", ".docker/config.json")]
    write(home / "toolchain/tool", "present")
    (home / "link").symlink_to("toolchain")

    def replace_once_it_runs():
        wait_for((site.worktree / "running").exists)
        for file in files:
            write(tmp_path / "draft", {"key": "hush"}).replace(file)
        (site.worktree / "replaced").touch()

    threading.Thread(target=replace_once_it_runs).start()
    waiting = "touch running; until [ -e replaced ]; do sleep 0.02; done"
    output = site.run(
        who, f"{waiting}; cd {home}; cat .claude.json .docker/config.json link/tool", readable=("~/link",)
    )

    assert (output.count("hush"), "present" in output) == (2 if who == "unconfined" else 0, True)
