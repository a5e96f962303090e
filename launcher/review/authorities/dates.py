"""When a version of a law was made, took effect and lapsed, as far as its own text says."""

import re
from datetime import date

Day = tuple[int, ...]
"""A year, with its month and day if they are known. Empty for no date, which sorts first."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_DATE = re.compile(
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>{_MONTH}),? (?P<year>{_YEAR})"
    rf"|\b(?P<us_month>{_MONTH}) (?P<us_day>\d\d?),? (?P<us_year>{_YEAR})"
    rf"|(?P<iso_year>{_YEAR})(?:[-/年](?P<iso_month>\d\d?)[-/月](?P<iso_day>\d\d?))?",
    re.IGNORECASE,
)
_LAPSE = re.compile(
    r"(?:\b(?:repealed|expire[sd])\b|(?:失效|废止)(?:日期|时间|于)).*|\d{4}年\d\d?月\d\d?日起?被?(?:废止|失效)",
    re.IGNORECASE,
)
_SAVED = re.compile(
    r"(?:\b(?:downloaded|retrieved|accessed|printed)\b|(?:下载|打印)(?:日期|时间|于)).*", re.IGNORECASE
)
_COMMENCEMENT = re.compile(
    r"本[^\W\d]{1,4}自\s*(\d{4}年\d\d?月\d\d?日)起?(?:施行|生效)"
    r"|\bThis \w+ (?:comes?|shall come|enters?|shall enter) into (?:force|effect) on ([^.;]{4,20})"
)


def day_of(when: date) -> Day:
    return when.year, when.month, when.day


def latest(text: str) -> Day:
    return max(_days(text), default=())


def made(head: str) -> Day:
    """The last date that has come. The day that a version lapsed, or was saved, does not count."""
    days = _days(_SAVED.sub("", _LAPSE.sub("", head)))
    return max((day for day in days if day <= day_of(date.today())), default=())


def commencement(text: str) -> Day:
    """An amended law keeps its first commencement clause, so this can be earlier than its version."""
    return max((latest(found[0]) for found in _COMMENCEMENT.finditer(text)), default=())


def lapse(head: str) -> Day:
    """Only a full date counts: the year in "repealed by the Act of 2022" is part of a title."""
    days = _days(" ".join(_LAPSE.findall(head)))
    return min((day for day in days if len(day) == 3), default=())


def _days(text: str) -> list[Day]:
    days: list[Day] = []
    for found in _DATE.finditer(text):
        parts = {name.rpartition("_")[2]: value for name, value in found.groupdict().items() if value}
        if "month" in parts:
            days.append((int(parts["year"]), _month(parts["month"]), int(parts["day"])))
        else:
            days.append((int(parts["year"]),))
    return days


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3].lower()) + 1
