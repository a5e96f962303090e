"""The report's own words, in each language that it is written in."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def words_in(language: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
