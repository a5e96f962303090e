import subprocess
import sys

import pytest

from launcher.execute.missing import missing_program

FILES = {
    "Makefile": "direct:\n\tabsent-tool -q\nshell:\n\tcd . && absent-tool\nown:\n\t./new.sh\n",
    "typo.sh": "ecoh hi\n",
    "lib.sh": "",
    "test_prints.py": "import unittest\nclass T(unittest.TestCase):\n"
    "    def test(self):\n        self.fail('\\nsh: 1: node: not found\\npython: No module named pytest')\n",
}


@pytest.mark.parametrize("shell", ["bash", "sh"])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("absent-tool -q", "absent-tool"),
        ("true && absent-tool | grep x", "absent-tool"),
        ("env A=1 absent-tool", "absent-tool"),
        ("make direct", "absent-tool"),
        ("make shell", "absent-tool"),
        ("/usr/bin/absent-tool", "/usr/bin/absent-tool"),
        (f"{sys.executable} -S -m pytest", "pytest"),
        (f"{sys.executable} -m mypkg", None),
        (f"{sys.executable} -m unittest test_prints", None),
        ("./new.sh", None),
        ("make own", None),
        ("sh greet.sh", None),
        ("bash greet.sh", None),
        ("sh typo.sh", None),
        (". ./lib.sh && greet", None),
        ("PATH=bin:$PATH greet", None),
        ("echo 'sh: 1: other: not found'; false", None),
        ("absent-tool || true", None),
    ],
)
def test_only_a_program_that_must_be_installed_is_named(tmp_path, shell, command, expected):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    run = subprocess.run([shell, "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert missing_program(command, run.returncode, run.stdout) == expected


@pytest.mark.parametrize(
    ("command", "exit_code", "output", "expected"),
    [
        ("npm test", 127, "\n> test\n> jest\n\nsh: 1: jest: not found\n", "jest"),
        ("./ci", 127, "./ci: line 3: cargo: command not found\n", "cargo"),
        ("./ci", 127, "/usr/bin/env: ‘node’: No such file or directory\n", "node"),
        ("cargo nextest run", 101, "error: no such command: `nextest`\n\nhelp: view all\n", "cargo-nextest"),
        ("cargo xtask test", 101, "error: no such command: `xtask`\n", None),
        ("pytest && ruff check", 127, "3 passed in 0.1s\nbash: line 1: ruff: command not found\n", "ruff"),
    ],
)
def test_other_tools_complaints_are_understood(command, exit_code, output, expected):
    assert missing_program(command, exit_code, output) == expected
