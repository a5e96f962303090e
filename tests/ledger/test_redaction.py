import pytest

from launcher.ledger.records import CheckRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.redaction import Redactor
from tests.ledger.support import attempt

TAIL = "a1B2c3D4e5F6" * 3


def test_no_secret_reaches_the_file(ledger, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", 'tr0ub4dor"&3')
    monkeypatch.setenv("DATABASE_URL", "postgres://app:s3cr3t-pw@localhost/app")
    leak = f'tr0ub4dor"&3 s3cr3t-pw ghp_{TAIL}'
    ledger.save(
        UnitRecord("b", "u", "worker", leak, leak, notes=[leak], feedback=leak),
        attempt("u", output=leak, report=leak, reason=leak),
        CheckRecord("b", "c", leak, 0, leak, 0, 0),
    )
    stored = b"".join(path.read_bytes() for path in ledger.path.parent.iterdir())
    assert not any(secret in stored for secret in (b"tr0ub4dor", b"s3cr3t", TAIL.encode()))
    assert ledger.get(CheckRecord, command=leak).output == "[redacted] [redacted] [redacted]"


@pytest.mark.parametrize(
    "key",
    [
        f"sk-ant-api03-{TAIL}_-AA",
        f"sk-proj-{TAIL}_{TAIL}",
        f"github_pat_{TAIL}_{TAIL}",
        "AKIA" + TAIL.upper()[:16],
        f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL * 2}\n{TAIL}==",
    ],
    ids=range(6),
)
def test_keys_of_well_known_shapes_are_redacted(key):
    for before in ("金鑰是", "KEY=", "line\\n", "\x1b[31m"):
        assert Redactor({})(f"{before}{key}。") == f"{before}[redacted]。"


def test_ordinary_tasks_and_commands_stay_as_they_are():
    environment = {
        "POSTGRES_PASSWORD": "postgres",
        "SSH_AUTH_SOCK": "/tmp/agent.sock",
        "GOOGLE_APPLICATION_CREDENTIALS": "/srv/app/account.json",
        "MAX_THINKING_TOKENS": "31999",
        "TOKENIZERS_PARALLELISM": "false",
        "GIT_AUTHOR_NAME": "Test User",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "PWD": "/srv/My Project",
        "EMPTY_KEY": "",
    }
    text = " ".join(environment.values()) + (
        f" pytest tests/postgres -k task-{TAIL} && ! grep -r 'sk-ant-' . && API_KEY=test make"
        " AKIAIOSFODNN7EXAMPLE '-----BEGIN PRIVATE KEY-----' 3b18e512dba79e4c8300dd08aeb37f8e728b8dad"
    )
    assert Redactor(environment)(text) == text


def test_only_the_launcher_that_saved_an_order_gets_its_secret_back(ledger):
    units = [
        UnitRecord("b", n, "worker", f"Remove ghp_{TAIL}{n}.", f"! grep ghp_{TAIL}{n} app.py") for n in "12"
    ]
    ledger.save(*units)
    assert ledger.find(UnitRecord) == units
    assert Ledger(ledger.path).get(UnitRecord).check_command == "! grep [redacted] app.py"
