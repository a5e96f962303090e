"""Real Dask processes and the real client. `python -m benchmarks.failures` breaks the other parts."""

import json
import threading

import psutil
import tomli_w

from launcher.rehearsal.script import bash, steps
from tests.batch.scenario import Table, does, unit
from tests.support import Checkout, wait_for

PASSWORD = "only-at-home-4f9a1c"


def test_a_unit_goes_on_elsewhere_when_its_machine_dies(cluster, repo, tmp_path):
    settings = f'cluster = "{cluster.folder}"\nsetup = "echo installed > dependency"\n'
    repo.commit({".gitignore": ".env\ndependency\n", ".worktreeinclude": ".env\n", "launch.toml": settings})
    repo.commit({"private.txt": "denied"})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.path}", tmp_path / "shallow")
    shallow, home = Checkout(tmp_path / "shallow"), cluster.home
    shallow.write({".env": PASSWORD, "uncommitted.txt": "uncommitted\n"})
    user = {"permissions": {"deny": ["Read(private.txt)"]}, "env": {"MY_TOKEN": PASSWORD}}
    Checkout(home.home).write({".claude/settings.json": json.dumps(user)})
    (tmp_path / "plan.toml").write_text(tomli_w.dumps({"unit": [unit("a", check="grep -q second a.txt")]}))
    held = threading.Event()

    def run(*args):
        done = home.run(*args, cwd=shallow.path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def first_worker(request):
        if request.step:
            held.wait()
        return steps(bash("cat dep* uncommitted* priv* .env* > a.txt; true"), "Done.")(request)

    cluster.script = first_worker
    machines = [cluster.add("alpha"), cluster.add("beta")]
    scheduler = cluster.serve()
    cluster.join(machines, jobs=1)
    run("trust")
    launcher = home.start("manager", "--batch", "--plan", tmp_path / "plan.toml", "--json", cwd=shallow.path)
    try:
        first = wait_for(lambda: next((each for each in machines if len(each.api.requests) == 2), None))
        (second,) = (each for each in machines if each is not first)
        wait_for(lambda: shallow.git("for-each-ref", "refs/launch/*/units/a/1"))
        assert f"Told a on {first.name}." in run("tell", "latest", "a", "Mind the gap.")
        assert listening(scheduler) == {cluster.address}
        assert {address.split(":")[0] for address in listening(first.started[0])} == {"127.0.0.1"}
        cluster.script = does("echo second >> a.txt")
        first.power_off()
        table = Table(json.loads(launcher.communicate()[0]))
    finally:
        held.set()

    row = table.row("a")
    assert (row["status"], row["attempts"], row["calls"], row["machine"]) == ("DONE", 1, 2, second.name)
    assert f"interrupted: the machine {first.name} was lost" in row["notes"]
    assert shallow.git("show", f"{table['ref']}:a.txt") == "installed\nuncommitted\nsecond"
    assert [len(host.api.requests) for host in (home, first, second)] == [0, 2, 2]
    assert "Mind the gap." in second.api.requests[0].prompts[0]
    assert f"machine: {second.name}" in run("logs", "latest", "a")
    second.shut_down()
    files = [path for host in machines for path in host.home.rglob("*") if path.is_file()]
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


def test_a_strangers_certificate_is_refused_by_name(cluster, tmp_path):
    cluster.serve()
    cluster.home.run("cluster", "init", tmp_path / "other", "--address", cluster.address)
    (tmp_path / "other/ca.pem").write_bytes((cluster.folder / "ca.pem").read_bytes())

    refused = cluster.home.run("cluster", "join", tmp_path / "other")

    assert refused.returncode == 2
    assert f"The certificate in {tmp_path / 'other'} is a stranger's" in refused.stderr
    assert wait_for(lambda: cluster.home.said("it showed no certificate of this cluster"))


def listening(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {f"{each.laddr.ip}:{each.laddr.port}" for each in sockets if each.status == psutil.CONN_LISTEN}
