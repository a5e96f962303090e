"""Batches whose units each edit one file of a compiled project and run its tests."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.batches import ISOLATED, stock_seconds
from benchmarks.report import Line, Row, compare
from benchmarks.stage import Stage, staged
from benchmarks.units import Unit, batch_command
from launcher.rehearsal.script import Reply, Request, call
from launcher.terminal import say

_UNITS = 10


@dataclass(frozen=True)
class Project:
    """A slow library that no unit touches, and a small file for each unit, whose test fails at first."""

    name: str
    program: str
    files: Callable[[int], dict[str, str]]
    """Takes the size of the library."""
    size: int
    source: str
    check: str
    at_most: float


@dataclass(frozen=True)
class Edit(Unit):
    source: str = ""
    check: str = ""

    @property
    def task(self) -> str:
        return f"Make {self.source} give 1, and run the tests."

    @property
    def order(self) -> dict[str, str]:
        return {"id": self.id, "task": self.task, "check": self.check}

    def answer(self, request: Request) -> Reply | str:
        if request.step and not request.results[0].startswith("Exit code"):
            return self.report
        edit = f"perl -pi -e 's/ 0/ 1/' {self.source}"
        return call("Bash", command=f"{edit} && {self.check} && echo right > {self.file}", timeout=600_000)


def _arithmetic(number: int, step: str) -> str:
    return "".join(step.format(a=number * 31 + line, b=line % 13 + 1) for line in range(40))


def _rust(size: int) -> dict[str, str]:
    step = "x = (0..x % {b}).map(|i| i ^ {a}).fold(x, u64::wrapping_add);\n"
    functions = (f"pub fn f{n}(mut x: u64) -> u64 {{\n{_arithmetic(n, step)}x }}\n" for n in range(size))
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    tests = (
        f"pub mod u{n};\n#[test]\nfn is_u{n}_() {{ assert_eq!(u{n}::value(), slow::f0(0).min(0) + 1); }}\n"
        for n in range(_UNITS)
    )
    return {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": package.format("app") + '[dependencies]\nslow = { path = "slow" }\n',
        "slow/Cargo.toml": package.format("slow"),
        "slow/src/lib.rs": "".join(functions),
        "src/lib.rs": "".join(tests),
        **{f"src/u{n}.rs": "pub fn value() -> u64 { 0 }\n" for n in range(_UNITS)},
    }


def _cmake(size: int) -> dict[str, str]:
    slow = '#include <regex>\nbool f{}(const char *s) {{ return std::regex_match(s, std::regex("a+")); }}\n'
    units = [f"u{n}" for n in range(_UNITS)]
    main = "".join(f"int {unit}();\n" for unit in units)
    main += f"int (*all[])() = {{{', '.join(units)}}};\n"
    main += "int main(int, char **words) { return all[words[1][1] - '0']() != 1; }\n"
    lists = [
        "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\nenable_testing()",
        f"add_library(slow {' '.join(f'slow{n}.cpp' for n in range(size))})",
        f"add_executable(app main.cpp {' '.join(f'{unit}.cpp' for unit in units)})",
        "target_link_libraries(app slow)",
        *(f"add_test({unit} app {unit})" for unit in units),
    ]
    return {
        ".gitignore": "build\n",
        "CMakeLists.txt": "\n".join(lists),
        "main.cpp": main,
        **{f"slow{n}.cpp": slow.format(n) for n in range(size)},
        **{f"{unit}.cpp": f"int {unit}() {{ return 0; }}\n" for unit in units},
    }


def _go(size: int) -> dict[str, str]:
    step = "for i := range x % {b} {{ x += i ^ {a} }}\n"
    functions = (f"func F{n}(x uint64) uint64 {{\n{_arithmetic(n, step)}return x }}\n" for n in range(size))
    test = 'package u\nimport ("app/slow"; "net/http"; "testing")\n'
    test += "func TestValue(t *testing.T) { if Value != slow.One { t.Fatal(http.StatusText(500)) } }\n"
    files = {
        "go.mod": "module app\ngo 1.22\n",
        "slow/slow.go": f"package slow\nvar One = 1\n{''.join(functions)}",
    }
    for n in range(_UNITS):
        files |= {f"u{n}/value.go": "package u\nvar Value = 0\n", f"u{n}/value_test.go": test}
    return files


_CTEST = "cmake -B build && cmake --build build && ctest --test-dir build -R {unit}"
_PROJECTS = (
    Project("Rust", "cargo", _rust, 240, "src/{unit}.rs", "cargo test --offline --lib is_{unit}_", 1 / 3),
    Project("CMake", "cmake", _cmake, 8, "{unit}.cpp", _CTEST, 1 / 3),
    Project("Go", "go", _go, 1000, "{unit}/value.go", "go test ./{unit}", 1.5),
    Project("Go, with only the standard library", "go", _go, 0, "{unit}/value.go", "go test ./{unit}", 1.5),
)


def builds(large: bool) -> Iterator[Line]:
    for project in _PROJECTS:
        if shutil.which(project.program):
            yield measure(project if large else replace(project, size=project.size // 5))
        else:
            say(f"[{project.name} is left out: {project.program} is not on PATH]")


def measure(project: Project) -> Line:
    names = [f"u{n}" for n in range(_UNITS)]
    units = [
        Edit(id, source=project.source.format(unit=id), check=project.check.format(unit=id)) for id in names
    ]
    with staged() as stage:
        cold = _set_up(stage, project, units[0].check)
        table = stage.run(*batch_command(stage, units))
        assert json.loads(table.stdout)["status"] == "DONE", table.stdout
        stock = stock_seconds(stage, ISOLATED, units)
    return compare(
        f"{project.name}; one cold build takes {cold:.0f} s", table.seconds, stock, project.at_most
    )


def _set_up(stage: Stage, project: Project, check: str) -> float:
    """Commit the project, and build it once as its owner would have. Returns how long that took."""
    (stage.home / ".rustup").symlink_to(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    for name, text in project.files(project.size).items():
        stage.write(f"repo/{name}", text)
    stage.run("git", "add", "--all")
    stage.run("git", "commit", "--message", "Add the project")
    return stage.run("sh", "-c", f"! ({check})").seconds


ROW = Row("10 units that each edit one file and run the tests", builds, "Stock client")
