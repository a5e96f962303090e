import subprocess
import sys
from pathlib import Path

from tests.evidence.files import lines, pdf

LEASE = pdf(lines("The rent is due."))


def test_a_script_needs_no_main_guard_and_the_materials_are_never_imported():
    Path("sources").mkdir()
    for number in range(5):
        Path(f"sources/{number}.pdf").write_bytes(LEASE)
    Path("sources/pypdfium2.py").write_text("raise SystemExit")
    Path("script.py").write_text(
        "from pathlib import Path\n"
        "from launcher.evidence import Materials\n"
        "print(Materials(Path()).search('rent').total)\n"
    )
    result = subprocess.run([sys.executable, "../script.py"], cwd="sources", capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("5\n", "")


def test_a_file_that_exhausts_the_memory_is_unreadable_and_the_next_is_read():
    Path("a.html").write_text("<p>x" * 5_000_000)
    Path("b.pdf").write_bytes(LEASE)
    script = (
        "import pathlib, resource\n"
        "from launcher.evidence import read_document\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (300_000_000, 300_000_000))\n"
        "print(read_document(pathlib.Path('a.html')).unreadable)\n"
        "print(read_document(pathlib.Path('b.pdf')).text)\n"
    )
    refused, text = subprocess.check_output([sys.executable, "-c", script], text=True).strip().split("\n")
    assert refused != "None" and text == "The rent is due."
