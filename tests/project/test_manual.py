"""The manual is true: its reference, its links, its examples and its demo."""

import os
import re
import shutil
import subprocess

import yaml

from launcher.rehearsal.script import steps
from tests.batch.scenario import cast, dispatch, does, unit
from tests.project.reference import PAGE, reference
from tests.support import PROJECT, launch


def test_the_command_reference_is_what_help_prints():
    assert PAGE.read_text() == reference()


def test_every_link_in_the_manual_leads_to_a_file_and_heading():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert heading in [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]


def test_the_example_plan_runs(scene):
    scene.api.script = cast(greet=does("echo 'echo Hello, $1' > greet.sh"), usage=does("ls *.sh > USAGE.md"))
    table = scene.json("manager", "--batch", "--plan", PROJECT / "examples/plan.toml")
    assert scene.files(table) == {"greet.sh", "USAGE.md"}


def test_the_example_workflow_checks_the_rules_and_pushes_a_batch(scene, tmp_path):
    scene.repo.git("init", "-q", "--bare", tmp_path / "origin")
    scene.repo.git("remote", "add", "origin", tmp_path / "origin")
    scene.api.script = cast(manager=steps(dispatch(unit("a")), "Done."))
    env = os.environ | {"GOAL": "Make a file.", "GITHUB_RUN_ID": "7"}

    for job in yaml.safe_load((PROJECT / "examples/github-actions.yml").read_text())["jobs"].values():
        subprocess.run(["bash", "-ec", job["steps"][-1]["run"]], cwd=scene.repo.path, env=env, check=True)

    assert scene.repo.git("show", "origin/launch/7:a.txt") == "a"


def test_the_demo_shows_a_false_claim_being_caught():
    shown = launch("demo").stdout
    assert "is scripted" in shown and "false_done" in shown
    assert re.search(r"goal/dashes +sonnet-worker +DONE +2", shown)


def test_without_a_sandbox_a_batch_is_refused_and_the_demo_says_that_it_uses_none(
    repo, tmp_path, monkeypatch
):
    (tmp_path / "bin").mkdir()
    for name in ("git", "sh", "bash", "tr", "sleep", "rm"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    assert "bubblewrap" in repo.launch("manager", "--batch", "A goal.", code=2).stderr
    assert "without a sandbox" in launch("demo").stdout
