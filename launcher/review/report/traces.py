"""What one role did, summed over its parts."""

from launcher.evidence import Materials
from launcher.review.case import readable
from launcher.review.records import Progress, Search
from launcher.review.spans import length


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
    read = dict.fromkeys(name for part in stage.parts for name in part.read)
    shown = [length(span for part in stage.parts for span in part.read.get(name, [])) for name in read]
    whole = sum(len(document.text) for document in materials)
    return ReportedStage(
        **dict(stage),
        searches=[search for part in stage.parts for search in part.searches],
        read=list(read),
        glimpsed=sorted({name for part in stage.parts for name in part.glimpsed}),
        materials=len(readable(materials)),
        share_read=sum(shown) / whole if whole and all(shown) else None,
    )
