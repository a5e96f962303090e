"""The evidence of the findings, as the page shows it."""

from base64 import b64encode

from launcher.evidence import EvidenceError, Materials, occurrences
from launcher.review.records import Proof


class Exhibits:
    def __init__(self, materials: Materials) -> None:
        self._materials = materials
        self._first_under: dict[tuple[str, str, str], str] = {}

    def shown_before(self, proof: Proof, finding: str) -> str | None:
        """The finding under which this quote already stands. Paper has room for it only once."""
        key = (proof.source, proof.place, proof.quote)
        earlier = self._first_under.get(key)
        self._first_under.setdefault(key, finding)
        return earlier

    def picture(self, proof: Proof) -> str | None:
        """A `data:` address for the strip of the page on which the quote is marked."""
        if not proof.page or proof.entry:
            return None
        try:
            # Stored offsets hold only for the reader that gave them, so the quote is found again.
            found = occurrences(self._materials.document(proof.source), proof.quote)
            on_page = [passage for passage in found if passage.page == proof.page]
            if not on_page:
                return None
            passage = min(on_page, key=lambda each: abs(each.start - proof.start))
            png = self._materials.picture(proof.source, proof.page, passage, crop=True)
        except (EvidenceError, OSError):  # the file has gone since it was read; the quote still stands
            return None
        return f"data:image/png;base64,{b64encode(png).decode()}"
