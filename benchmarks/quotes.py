"""Seeded materials and quotes for timing `launch verify`: English and Chinese clauses, wrapped."""

import json
import random
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

# A clause takes one choice from each row; `#` becomes a figure.
_ENGLISH = (
    "The Supplier|The Buyer|Each party|The Agent|The Carrier|The Guarantor|Any subcontractor|The Auditor",
    "shall not|shall|may not|must",
    "deliver|inspect|insure|withhold|transfer|store|return|replace|disclose|invoice",
    "the goods of lot #|the records of site #|sample batch #|the deposit of $#|the “reserve” of # units",
    "within # days of notice|before week #|at a rate of #%|after # hours of delay|under schedule #",
    "unless the parties agree otherwise.|except as clause # allows.|at its own cost.|in good faith.",
)
_CHINESE = (
    "供货方|采购方|承运人|保证人|各方当事人|代理人|审计机构|分包单位",
    "不得|应当|可以|不应",
    "在收到通知后#日内|于第#周之前|按照#%的比例|依据附件#",
    "交付|检验|扣留|转让|保管|退还|更换|披露",
    "第#批货物|#号仓库的记录|保证金#元|“备用”物资#件",
    "，但当事人另有约定的除外。|，并承担相应费用。|；第#条另有规定的，从其规定。",
)
_LANGUAGES = {"terms-en.txt": (_ENGLISH, " ", 78), "terms-zh.txt": (_CHINESE, "", 38)}


def write_quotes(folder: Path, megabytes: float, quotes: int) -> None:
    """Write `folder/materials/` and `folder/quotes.jsonl`. Every second quote is wrong, and says so."""
    rng = random.Random(0)
    (folder / "materials").mkdir(parents=True, exist_ok=True)
    clauses: dict[str, list[str]] = {name: [] for name in _LANGUAGES}
    for name, (rows, space, width) in _LANGUAGES.items():
        with (folder / "materials" / name).open("wb") as file:
            while file.tell() < megabytes * 1_000_000 / len(_LANGUAGES):
                clause = _clause(rng, rows, space)
                clauses[name].append(clause)
                file.write(f"{textwrap.fill(clause, width)}\n\n".encode())
    with (folder / "quotes.jsonl").open("w", encoding="utf-8") as file:
        for number in range(quotes):
            name = rng.choice(list(clauses))
            quote = rng.choice(clauses[name])
            true = number % 2 == 0
            entry = {"source": name, "quote": quote if true else rng.choice(_FAULTS)(quote), "true": true}
            print(json.dumps(entry, ensure_ascii=False), file=file)


def _clause(rng: random.Random, rows: tuple[str, ...], space: str) -> str:
    pattern = space.join(rng.choice(row.split("|")) for row in rows)
    return re.sub("#", lambda _: str(rng.randrange(100, 9000)), pattern)


# Each writes something that no clause holds, so the quote is wrong however large the materials grow.
_FAULTS: tuple[Callable[[str], str], ...] = (
    lambda quote: re.sub(r"\d+", lambda figure: f"9{figure[0]:0>3}", quote, count=1),
    lambda quote: re.sub("shall|may|must", "need", re.sub("不得|应当|可以|不应", "无须", quote)),
    lambda quote: quote[: len(quote) // 3] + " … " + quote[len(quote) // 2 :],
)
