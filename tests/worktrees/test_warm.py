"""A worktree starts from what was built on the base, unless that could change a verdict."""

import random

import pytest

from launcher.worktrees.mirror import Mirror
from launcher.worktrees.staleness import Difference
from tests.support import Checkout
from tests.worktrees.conftest import REF, listing, shell, write

MAKEFILE = """\
build/app: build/big.o build/small.o
	cat $^ > $@
build/%.o: %.c
	@echo compiling $<; mkdir -p build; cat $< value.h > $@; pwd >> $@
"""
CMAKE = (
    "cmake_minimum_required(VERSION 3.10)\nproject(app C)\nfile(GLOB all *.c)\nadd_executable(app ${all})\n"
)


@pytest.fixture
def built(repo, pool, lease):
    """Build the base in one worktree. Gives a function that makes another hold the base plus some edits."""

    def build(files, command):
        repo.commit({".gitignore": "build/\n*.log\n", **files})
        base, builder, other = repo.git("rev-parse", "HEAD"), lease(), lease()
        warm = pool.warm.for_command(command)
        assert shell(builder, f"{command} && touch test.log ~/.state && mkdir -p ~/.cache/a").returncode == 0
        builder.keep_build(warm, base)

        def after(edit):
            builder.reset(base)
            assert shell(builder, edit).returncode == 0
            other.reset(builder.save(REF, "Edit").commit)
            return other, other.warm_up(warm)

        return after

    return build


@pytest.fixture
def made(built):
    return built({"Makefile": MAKEFILE, "big.c": "big\n", "small.c": "old\n", "value.h": "1\n"}, "make")


def test_only_what_changed_is_built_again_even_if_the_edit_kept_its_size_and_time(made):
    worktree, loan = made("touch -r small.c /tmp/t; echo new > small.c; touch -r /tmp/t small.c")
    assert shell(worktree, "make -s; grep -x new build/app").stdout == "compiling small.c\nnew\n"
    assert loan.bears_out(worktree.path, passed=True)
    assert shell(worktree, "git status --short; grep -c -x $PWD build/app").stdout == "2\n"


def test_caches_come_along_and_what_a_test_left_does_not(made):
    worktree, _ = made("true")
    assert shell(worktree, "ls -d test.log ~/.state ~/.cache/a 2>/dev/null").stdout.endswith("/.cache/a\n")
    assert not (worktree.path / "test.log").exists()


@pytest.mark.parametrize("edit", ["echo 2 > value.h", "rm big.c", "echo >> Makefile", "touch other.h"])
def test_a_change_that_make_might_overlook_gets_a_cold_build(made, edit):
    worktree, _ = made(edit)
    assert not (worktree.path / "build").exists()


@pytest.mark.parametrize(
    ("recipe", "edit", "is_warm"),
    [
        ("cat *.csv", "touch notes.txt; echo >> README.md", True),
        ("cat *.csv", "touch new.csv", False),
        ("ls tables", "touch tables/new", False),
        ("ls *", "touch notes.txt", False),
        ("cat README.md", "echo >> README.md", False),
        ("sh embed.sh", "touch new.json", False),
    ],
)
def test_a_new_file_or_prose_gets_a_cold_build_only_if_a_rule_could_find_it(built, recipe, edit, is_warm):
    files = {"a.csv": "", "tables/a": "", "embed.sh": "echo *.json"}
    after = built({"Makefile": f"build/all:\n\tmkdir -p build; {recipe} > $@\n", **files}, "make")
    worktree, _ = after(edit)
    assert (worktree.path / "build").exists() == is_warm


def test_a_result_does_not_stand_if_a_changed_file_was_not_compiled_or_the_check_failed(made):
    worktree, loan = made("echo new > small.c")
    assert shell(worktree, "[ -e build/app ] || make").returncode == 0
    assert not loan.bears_out(worktree.path, passed=True)
    shell(worktree, "make")
    assert not loan.bears_out(worktree.path, passed=False)


def test_nothing_that_one_user_of_a_build_wrote_reaches_the_next(made):
    worktree, _ = made("true")
    pristine, kept = listing(worktree.path), (worktree.path / "build/small.o").stat().st_ctime_ns
    forge = "touch -r build/big.o /tmp/t; sed -i s/big/bad/ build/big.o; touch -r /tmp/t build/big.o"
    assert shell(worktree, f"{forge}; touch build/new ~/.cache/a/new").returncode == 0
    worktree, _ = made("true")
    assert listing(worktree.path) == pristine
    assert shell(worktree, "ls ~/.cache/a").stdout == ""
    assert (worktree.path / "build/small.o").stat().st_ctime_ns == kept


def test_cmake_follows_a_header_and_a_new_file_without_a_cold_build(built):
    command = "(cmake -B build && cmake --build build) | grep -o '[a-z]*.c.o'; build/app"
    main = '#include "value.h"\nint main() { return VALUE; }\n'
    after = built(
        {"CMakeLists.txt": CMAKE, "main.c": main, "big.c": "int big;", "value.h": "#define VALUE 0"}, command
    )
    worktree, loan = after("echo '#define VALUE 3' > value.h; echo 'int added;' > added.c")
    ran = shell(worktree, command)
    assert (ran.stdout.split(), ran.returncode) == (["added.c.o", "main.c.o"], 3)
    assert loan.bears_out(worktree.path, passed=False)


@pytest.mark.parametrize(
    "rule",
    [
        "file(READ value value)\nfile(WRITE build/value.h ${value})",
        "add_custom_command(OUTPUT value.h COMMAND cp ../value value.h)\ntarget_sources(app PRIVATE value.h)",
    ],
)
def test_cmake_follows_a_data_file_that_no_rule_names(built, rule):
    command = "([ -d build ] || cmake -B build; cmake --build build) >/dev/null; build/app; echo $?"
    main = 'int main() { return\n#include "build/value.h"\n; }\n'
    after = built({"CMakeLists.txt": CMAKE + rule, "main.c": main, "value": "0"}, command)
    worktree, _ = after("echo 3 > value")
    assert shell(worktree, command).stdout == "3\n"


def test_rust_build_scripts_and_macros_run_again_after_a_change_to_anything_but_rust():
    paths = ["build.rs", "db/src/lib.rs", "db/src/rebuild.rs", "other/src/lib.rs"]
    assert Difference([], ["db/src/rebuild.rs"], []).unnamed_readers(paths) == []
    assert Difference(["db/migrations/2.sql"], [], []).unnamed_readers(paths) == ["build.rs", "db/src/lib.rs"]


def test_a_command_with_other_options_or_that_makes_its_folder_starts_cold(made, pool, lease):
    for command in ("make CFLAGS=-O0", "mkdir build && make"):
        assert lease().warm_up(pool.warm.for_command(command)).outputs == {}
    assert lease().warm_up(pool.warm.for_command("make && test -f a")).outputs == {"build": False}


def test_a_build_is_never_saved_as_work(made):
    worktree, _ = made("true")
    write(worktree, {"a.txt": "a"})
    saved = worktree.save(REF, "Edit")
    assert (saved.changed, saved.left_out, saved.ignored_sources) == (("a.txt",), (), ())


def test_a_mirror_makes_any_folder_equal_to_its_source(tmp_path):
    for seed in range(30):
        rng = random.Random(seed)
        source, target = tmp_path / f"{seed}-source", tmp_path / f"{seed}-target"
        for root in (source, target):
            names = {name: rng.choice([name, f"{name}/a", f"{name}/b/a"]) for name in rng.sample("abcd", 3)}
            Checkout(root).write({path: str(rng.random())[:5] for path in names.values()})
            (root / rng.choice("ef")).symlink_to(rng.choice("abcd"))
        Mirror(untouched={}).copy(source, target)
        assert listing(target) == listing(source), seed
