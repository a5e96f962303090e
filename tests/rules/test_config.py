import shutil

import pytest

from launcher.errors import LaunchError
from launcher.rules import Access
from launcher.rules.config import parse_config
from launcher.rules.files import read_toml
from tests.rules.support import rules_of
from tests.support import Checkout

WIDE = 'jobs = 2\nsetup = "npm ci"\n[sandbox]\nhosts = ["example.com"]\n[authorities]\ncommand = "laws"\n'


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    saved = ("\ufeff" + WIDE.replace("\n", "\r\n")).encode()
    (tmp_path / "saved.toml").write_bytes(saved)
    assert parse_config(saved) == parse_config(WIDE.encode())
    assert read_toml(tmp_path / "saved.toml")["jobs"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("jobs = 1\nmax-usd = 5", ":2: .*Did you mean `max_usd`"),
        ("jobs = 0", ":1: `jobs` must be a whole number"),
        ("jobs = true", ":1: `jobs` must be a whole number"),
        ("max_usd = nan", ":1: `max_usd` must be a number"),
        ('protocol = "../x.md"', ":1: `protocol` must be a path inside"),
        ('agents = "/etc"', ":1: `agents` must be a path inside"),
        ('[sandbox]\nhosts = "a.com"', ":2: `hosts` must be a list"),
        ("[sandbox]\nlocal_ports = [70000]", ":2: `local_ports` must be a list of ports"),
        ('[sandbox]\ncheck = "true"', ":2: .*Move it above"),
        ("jobs = 1\ncheck = pytest", ":2: this is not valid TOML"),
    ],
)
def test_a_bad_setting_is_refused_at_its_line(text, message):
    with pytest.raises(LaunchError, match=f"^launch.toml{message}"):
        parse_config(text.encode())


def test_settings_that_widen_access_wait_for_trust(repo):
    repo.write({"launch.toml": WIDE})
    rules = rules_of(repo)
    config = rules.config
    assert (config.jobs, config.setup, config.sandbox, config.authorities) == (2, None, Access(), {})
    assert "launch trust" in rules.warnings[0]

    assert "npm ci" in repo.launch("trust").stdout
    assert (rules_of(repo).config, rules_of(repo).warnings) == (parse_config(WIDE.encode()), ())


def test_trust_covers_only_those_values_in_that_checkout(repo, tmp_path):
    repo.write({"launch.toml": WIDE})
    repo.launch("trust")
    assert rules_of(Checkout(shutil.copytree(repo.path, tmp_path / "copy"))).config.setup is None

    repo.write({"launch.toml": "# A comment.\n" + WIDE.replace("jobs = 2", "jobs = 3")})
    assert rules_of(repo).config.setup == "npm ci"
    repo.write({"launch.toml": WIDE.replace("example.com", "example.org")})
    assert rules_of(repo).config.setup is None
    assert "changed since" in rules_of(repo).warnings[0]
