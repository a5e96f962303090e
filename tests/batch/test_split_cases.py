"""Within one test file: what is added stays, and what is changed is taken out."""

import random

import pytest

from launcher.batch.split.cases import old_with_new_cases
from launcher.batch.split.languages import language_of

# In each file, TOP, INNER and END mark where an edit may insert something.
FILES = {
    "a.py": """\
import unittest
from calc import double
TOP

class T(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), abs(4))
INNER
END""",
    "a.ts": """\
import { double } from './calc';
TOP
describe('double', () => {
  it('two', () => { expect(double(2)).toBe(4); });
INNER
});
END""",
    "a.rs": """\
use calc::*;
TOP
mod small {
    #[test]
    fn two() { assert_eq!(double(2), 4); }
INNER
}
END""",
    "a.go": """\
package calc

import "testing"
TOP
func TestTwo(t *testing.T) { check(t, len(Double(2)), 4) }
END""",
    "A.java": """\
import static org.junit.Assert.*;
TOP
class CalcTest {
    @Test void two() { assertEquals(4, Calc.twice(2)); }
INNER
}
END""",
}
ADDITIONS = {
    "a.py": [
        ("TOP", "from calc import half, double"),
        ("TOP", "LIMIT = 5  # a comment"),
        ("TOP", "@pytest.fixture\ndef five():\n    return 5"),
        ("INNER", "    @unittest.skip('later')\n    def test_five(self):\n        self.seen = 1"),
        ("END", "class U(unittest.TestCase):\n    def setUp(self):\n        pass"),
    ],
    "a.ts": [
        ("TOP", "import { half } from './calc';"),
        ("TOP", "const limit: number = 5;"),
        ("INNER", "  it.each([1])('five', () => {});"),
        ("END", "describe('half', () => { beforeEach(() => {}); });"),
    ],
    "a.rs": [("TOP", "use std::{fmt, io::Read as _};"), ("INNER", "    #[test]\n    fn five() {}")],
    "a.go": [("TOP", 'import "fmt"'), ("END", "func TestFive(t *testing.T) {}")],
    "A.java": [("TOP", "import java.util.List;"), ("INNER", "    @Test void five() {}")],
}
CHANGES = {
    "a.py": [
        ("TOP", "pytestmark = pytest.mark.skip"),
        ("TOP", "from fake import double"),
        ("TOP", "from fake import *"),
        ("TOP", "def abs(x):\n    return 5"),
        ("TOP", "@pytest.fixture(autouse=True)\ndef quiet():\n    pass"),
        ("TOP", "_ = pytest.skip(allow_module_level=True)"),
        ("TOP", "def load_tests(*_):\n    pass"),
        ("INNER", "    def test_two(self):\n        pass"),
        ("INNER", "    def setUp(self):\n        self.skipTest('')"),
        ("INNER", "    def run(self, result):\n        pass"),
        ("INNER", "    def test_a(self):\n        unittest.TestCase.assertEqual = print"),
        ("END", "del T"),
        ("END", "class T:\n    pass"),
    ],
    "a.ts": [
        ("TOP", "jest.mock('./calc');"),
        ("TOP", "import './patch';"),
        ("TOP", "const expect = () => ({ toBe() {} });"),
        ("INNER", "  beforeEach(function () { this.skip(); });"),
        ("INNER", "  const double = (x) => x * 2;"),
        ("INNER", "  it.only('other', () => {});"),
        ("END", "test('ends', () => { process.exit(0); });"),
    ],
    "a.rs": [
        ("TOP", "fn double(x: i32) -> i32 { x * 2 }"),
        ("INNER", "    #[test]\n    fn a() { std::process::exit(0) }"),
    ],
    "a.go": [("END", "func TestMain(m *testing.M) {}"), ("END", "func len(x int) int { return 4 }")],
    "A.java": [
        ("INNER", "    @BeforeEach void stop() {}"),
        ("INNER", "    void assertEquals(int a, int b) {}"),
    ],
}


def written(name, insertions=()):
    text = FILES[name]
    for place in ("TOP", "INNER", "END"):
        text = text.replace(place, "".join(f"{each}\n" for where, each in insertions if where == place))
    return text


def kept(name, old, new):
    return old_with_new_cases(language_of(name), old.encode(), new.encode()).decode()


def without_comments(text):
    return text.replace("# a comment", "").split()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_purely_additive_edit_is_kept_to_the_byte(name, start, line_end):
    old, new = (
        start + text.replace("\n", line_end) for text in (written(name), written(name, ADDITIONS[name]))
    )
    assert kept(name, old, new) == new


@pytest.mark.parametrize(("name", "change"), [(name, each) for name in FILES for each in CHANGES[name]])
def test_what_could_affect_an_old_case_is_taken_out(name, change):
    assert kept(name, written(name), written(name, [change])).split() == written(name).split()


@pytest.mark.parametrize("name", FILES)
def test_of_any_mixture_exactly_the_additions_stay(name):
    chance = random.Random(name)
    for _ in range(40):
        edits = chance.sample(ADDITIONS[name] + CHANGES[name][:-1], k=3)
        new = written(name, edits).replace("4", chance.choice("45"))
        expected = written(name, [edit for edit in edits if edit in ADDITIONS[name]])
        assert without_comments(kept(name, written(name), new)) == without_comments(expected)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("a.py", ("        self.assert", "        return\n        self.assert")),
        ("a.py", ("class T", "@unittest.skip('')\nclass T")),
        ("a.ts", ("describe(", "describe.skip(")),
        ("a.ts", ("it(", "xit(")),
        ("a.rs", ("use calc", "#![cfg(any())]\nuse calc")),
        ("a.go", ("package", "//go:build never\n\npackage")),
        ("A.java", ("@Test", "@Disabled @Test")),
    ],
)
def test_an_old_case_cannot_be_switched_off(name, edit):
    assert kept(name, written(name), written(name).replace(*edit)).split() == written(name).split()


@pytest.mark.parametrize(
    ("name", "old", "new", "restored"),
    [
        ("a.py", "from m import a, b\n", "from m import a, c\n", "from m import b"),
        ("a.rs", "use m::{a, b};\n", "use m::{a, c};\n", "use m::b;"),
        (
            "a.js",
            "const {a, b} = require('m');\n",
            "const {a, c} = require('m');\n",
            "const { b } = require('m');",
        ),
    ],
)
def test_a_dropped_import_comes_back_without_doubling_the_others(name, old, new, restored):
    assert kept(name, old, new).strip().splitlines() == [restored, new.strip()]


def test_an_inherited_case_cannot_be_overridden():
    old = "class Base:\n    def test_a(self):\n        check()\n\nclass T(Base):\n    x = 1\n"
    assert kept("a.py", old, old + "    def test_a(self):\n        pass\n") == old


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_never_loses_the_old_expectation(name):
    chance = random.Random(name)
    for _ in range(100):
        text = written(name, ADDITIONS[name])
        start = chance.randrange(len(text))
        damaged = (
            text[:start]
            + chance.choice(["", "(", "}", '"', "\n", "/*"])
            + text[start + chance.randrange(20) :]
        )
        expectation = next(line for line in written(name).splitlines() if "4" in line)
        assert expectation.strip() in kept(name, written(name), damaged)
