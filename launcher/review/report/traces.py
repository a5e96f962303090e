"""What one role did, summed over its parts."""

from launcher.evidence import Materials
from launcher.review.case import readable
from launcher.review.records import Progress, Search
from launcher.review.spans import Span, length


class ReportedStage(Progress):
    searches: list[Search]
    read: list[str]
    glimpsed: list[str]
    """The materials of which a search showed a passage."""
    materials: int
    """How many readable ones it had."""
    share_read: float | None
    """Of all their text. None if an earlier launch did not record it."""


def reported_stage(stage: Progress, materials: Materials) -> ReportedStage:
    read: dict[str, list[Span]] = {}
    for part in stage.parts:
        for name, spans in part.read.items():
            read.setdefault(name, []).extend(spans)
    shown = [length(spans) for spans in read.values()]
    whole = sum(len(document.text) for document in materials)
    return ReportedStage(
        **dict(stage),
        searches=[search for part in stage.parts for search in part.searches],
        read=list(read),
        glimpsed=sorted({name for part in stage.parts for name in part.glimpsed}),
        materials=len(readable(materials)),
        share_read=sum(shown) / whole if whole and all(shown) else None,
    )
