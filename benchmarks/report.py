"""Figures, their targets, and the Markdown that shows them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


def seconds(value: float) -> str:
    return f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms" if value < 1 else f"{value:.3g} s"


def kilobytes(value: float) -> str:
    return f"{value / 1e3:.1f} kB"


def megabytes(value: float) -> str:
    return f"{value / 1e6:.0f} MB"


def dollars(value: float) -> str:
    return f"${value:.2f}"


@dataclass(frozen=True)
class Target:
    text: str
    met: bool

    def __str__(self) -> str:
        return self.text if self.met else f"{self.text}, **missed**"


@dataclass(frozen=True)
class Line:
    work: str
    ours: str
    peer: str
    ratio: float
    """Ours divided by the peer's, so lower is better."""
    target: Target | None = None

    def cells(self) -> list[str]:
        return [
            self.work,
            self.ours,
            self.peer,
            f"{self.ratio:.{3 if self.ratio < 0.1 else 2}f}",
            str(self.target or ""),
        ]


def compare(
    work: str, ours: float, peer: float, at_most: float | None = None, show: Callable[[float], str] = seconds
) -> Line:
    target = Target(f"≤{at_most:.3g}×", ours / peer <= at_most) if at_most else None
    return Line(work, show(ours), show(peer), ours / peer, target)


@dataclass(frozen=True)
class Row:
    """One benchmark, which gives one table."""

    title: str
    measure: Callable[[bool], Iterable[Line]]
    """Takes whether to include the large inputs."""
    peer: str
    ours: str = "launch"

    def markdown(self, large: bool) -> str:
        heading = ["Work", self.ours, self.peer, "Ratio", "Target"]
        first, *rest = (
            f"| {' | '.join(cells)} |\n" for cells in (heading, *map(Line.cells, self.measure(large)))
        )
        return f"### {self.title}\n\n{first}|---|--:|--:|--:|---|\n{''.join(rest)}"
