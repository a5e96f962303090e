"""Plans as people write them, and the globs in `paths`."""

import random
import re

import pytest

from launcher.batch.plan import MAX_UNITS, parse_order
from launcher.batch.scope import out_of_scope
from launcher.errors import LaunchError
from launcher.globs import matches
from tests.batch.scenario import unit


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ([unit("a", after=["b"]), unit("b", after=["a"])], "cycle: a -> b -> a"),
        ([unit("a", role="sonet-worker")], "Did you mean `sonnet-worker`"),
        ([unit("a", role="coordinator")], "cannot take a unit"),
        ([unit("a"), unit("b", chek="true")], "unit 2: unknown field `chek`. Did you mean `check`"),
        ([unit("a", model="opus")], "The role pins it"),
        ([unit("a"), unit("A")], "Duplicate id"),
        ([unit("../x")], "not a safe id"),
        ([unit("lexer"), unit("b", after=["lexr"])], "Did you mean `lexer`"),
        ([unit("a", paths=["../up"])], "below the repository's root"),
        ([unit("a", tests=["test_a.py"])], "there is no such file"),
        ([unit("a", tests=["README.md"], paths=[])], "read-only"),
        ([unit("a", check=" ")], "unit 1.check: is empty"),
        ([unit(f"u{number}") for number in range(MAX_UNITS + 1)], "at most 500"),
        ([unit(f"u{number}", task="x" * 100_000) for number in range(11)], "limit of 1,000,000 bytes"),
        ([], "[[unit]]"),
    ],
)
def test_a_bad_plan_is_refused_before_any_model_is_paid(scene, units, message):
    assert message in scene.repo.launch("manager", "--batch", "--plan", scene.plan(units), code=2).stderr
    assert not scene.api.requests


def test_a_plan_saved_on_windows_reads_like_any_other(scene):
    scene.repo.write({"plan.toml": '\ufeff\r\n[[unit]]\r\nid = "a"\r\ntask = """改\r\n写"""\r\n'})
    assert scene.repo.launch("manager", "--batch", "--plan", "plan.toml", "--dry-run").stdout.startswith(
        "a: sonnet"
    )


def test_every_id_that_is_accepted_makes_a_ref(repo):
    seeded, accepted = random.Random(1), 0
    for _ in range(300):
        id = "".join(seeded.choices(["a", "B", "1", ".", "-", "_", "lock", "/", "@{", " ", "\n", "+"], k=3))
        try:
            parse_order({"units": [unit(id)]}, "plan")
        except LaunchError:
            continue
        accepted += 1
        repo.git("check-ref-format", f"refs/launch/b+{id}+1/units/{id}/1")
    assert accepted > 20


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src", "src/a/b.py", "src2/b.py"),
        ("./src/", "src/b.py", "lib/src/b.py"),
        ("src/*", "src/b.py", "src/a/b.py"),
        ("*.py", "a.py", "src/a.py"),
        ("**/*.py", "a.py", "a.pyc"),
        ("src/**", "src/.hidden/文 件", "srcs/a"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
    ],
)
def test_what_a_glob_covers(pattern, inside, outside):
    assert matches(pattern, inside) and not matches(pattern, outside)


def test_globs_agree_with_their_regular_expressions():
    seeded = random.Random(2)
    pieces = {"a": "a/", "b": "b/", "*": "[^/]*/", "a*": "a[^/]*/", "**": "([^/]+/)*"}
    for _ in range(3000):
        globs = seeded.choices(list(pieces), k=seeded.randint(1, 4))
        path = "/".join(seeded.choices(["a", "b", "ab"], k=seeded.randint(1, 4)))
        expression = "".join(map(pieces.get, globs)) + ("" if "*" in globs[-1] else ".*")
        assert matches("/".join(globs), path) == bool(re.fullmatch(expression, f"{path}/")), (globs, path)


def test_only_a_glob_that_names_the_rules_covers_them():
    rules, changed = ["launch.toml", ".claude"], [".claude/x.json", "Launch.toml", "a.toml"]
    assert out_of_scope(changed, None, rules) == out_of_scope(changed, ["**", "*.toml"], rules) == changed[:2]
    assert out_of_scope(changed, [".claude/**"], rules) == changed[1:]
