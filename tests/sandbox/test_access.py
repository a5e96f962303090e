"""What launch.toml opens is open to a worker and to a check alike."""

import socket
from urllib.parse import urlsplit

import pytest

from launcher.places import cache_home
from launcher.rehearsal.script import call
from launcher.sandbox.proxy import Hosts
from tests.sandbox.conftest import WORKER, get, write


@pytest.mark.parametrize("who", ["worker", "check"])
def test_opened_ports_hosts_and_folders_are_reached_and_their_neighbours_are_not(
    site, serve, home, monkeypatch, who
):
    port, host = serve(), serve("127.0.0.2")
    other_port, other_host, denied = serve(), serve("127.0.0.3"), serve("127.0.0.4")
    monkeypatch.setenv("DATABASE_URL", f"postgres://app:pw@localhost:{port.server_port}/app")
    rules = {"allow": ["WebFetch(domain:127.0.0.3)"], "deny": ["WebFetch(domain:127.0.0.4)"]}
    write(home / ".claude/settings.json", {"permissions": rules})
    request = "printf 'GET / HTTP/1.0\\r\\n\\r\\n'"
    tunnel = request + " | socat -t 30 - PROXY:127.0.0.1:{}:{},proxyport=3128 | grep hello"
    opened = {
        "port": get(port.url),
        "port by name": get(f"http://localhost:{port.server_port}/"),
        "host": get(host.url),
        "host by tunnel": tunnel.format(*host.server_address),
        "folder": "touch ~/out/file",
        "the database URL": '[ -n "$DATABASE_URL" ]',
    }
    closed = {
        "another port": get(other_port.url),
        "another port by tunnel": tunnel.format("localhost", other_port.server_port),
        "a host that only WebFetch may reach": get(other_host.url),
        "that host by tunnel": tunnel.format(*other_host.server_address),
        "a denied host": get(denied.url),
        "another folder": f"touch {home}/file",
    }
    access = {"local_ports": (port.server_port,), "hosts": ("127.0.0.2", "127.0.0.4"), "writable": ("~/out",)}
    assert site.successes(who, opened | closed, **access) == set(opened)
    assert (home / "out/file").exists()
    assert other_port.connections == other_host.connections == denied.connections == 0


@pytest.mark.parametrize("who", ["worker", "check"])
def test_opening_a_folder_does_not_open_the_secrets_and_refs_in_it(site, home, tmp_path, who):
    write(home / ".netrc", "hush")
    other = write(cache_home() / "worktrees/other/file", "")
    write(site.checkout.path / ".env", "hush")
    probes = {
        "write": f"touch {home}/file",
        "credentials": f"grep hush {home}/.netrc",
        "checkout": f"grep hush {site.checkout.path}/.env",
        "other worktrees": f"rm '{other}'",
        "the records of its own": "touch ../new",
        "refs": f"touch {site.checkout.path}/.git/refs/heads/new",
    }
    assert site.successes(who, probes, writable=(str(tmp_path),)) == {"write"}


def test_the_proxy_goes_through_the_users_own_proxy(site, serve, monkeypatch):
    proxy, host = serve(), serve("127.0.0.2")
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    site.successes("check", {"host": get(host.url)}, hosts=("127.0.0.2",))
    assert (proxy.connections, host.connections) == (1, 0)


def test_webfetch_reaches_only_hosts_that_the_user_allowed(site, serve, home):
    own, opened, cloned = serve("127.0.0.2"), serve("127.0.0.3"), serve("127.0.0.4")
    allowed = {"permissions": {"allow": ["WebFetch(domain:127.0.0.2)"]}, "skipWebFetchPreflight": True}
    write(home / ".claude/settings.json", allowed)
    write(site.checkout.path / ".claude/settings.json", {"permissions": {"allow": ["WebFetch(domain:*)"]}})
    fetches = [call("WebFetch", url=server.url, prompt="Read.") for server in (own, opened, cloned)]
    with site.shell(hosts=("127.0.0.3",)) as shell:
        results = site.work(shell, *fetches, tools=("WebFetch",))
    assert own.connections and opened.connections and not cloned.connections
    assert "only the hosts that the user has allowed" in results[2]


def test_a_shell_leaves_no_folder_or_listener(site):
    with site.shell(hosts=("127.0.0.2",)) as shell:
        port = urlsplit(shell.worker(WORKER).settings["hooks"]["PreToolUse"][0]["hooks"][0]["url"]).port
        command = shell.command('mkdir -p "$TMPDIR/a/b" && chmod 500 "$TMPDIR/a"')
        assert site.spawn(command.argv, command.env).returncode == 0
    assert not shell.scratch.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


@pytest.mark.parametrize(
    ("host", "port", "admitted"),
    [
        ("a.test", 80, True),
        ("A.Test.", 80, True),
        ("xa.test", 80, False),
        ("a.test.evil.test", 80, False),
        ("x.y.b.test", 80, True),
        ("b.test", 80, False),
        ("secret.b.test", 80, False),
        ("secret.b.test.", 80, False),
        ("evil.test\\.b.test", 80, False),
        ("evil.test\0.b.test", 80, False),
        ("c.test", 443, True),
        ("c.test", 80, False),
        ("c.test:443", 80, False),
    ],
)
def test_a_host_matches_by_whole_name_wildcard_or_port(host, port, admitted):
    assert Hosts(["a.test", "*.b.test", "c.test:443"], ["secret.b.test"]).admit(host, port) == admitted


def test_opening_tmp_does_not_open_the_script_that_starts_the_sandbox(site):
    probes = {"write": "touch /tmp/file", "the script": "ls /tmp/launch-*/*/enter"}
    assert site.successes("check", probes, writable=("/tmp",)) == {"write"}
