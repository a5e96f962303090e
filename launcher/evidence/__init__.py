"""Is this quote really in that source? Read documents, verify quotes exactly, and search.

    materials = Materials(Path("sources"))       # lists the folder; a file is read once, on first use
    materials.names                              # ("lease.pdf", "mail/offer.eml", ...)
    materials.read(["lease.pdf", "plan.docx"])   # reads these now, on all cores, as iterating does
    materials.problems()                         # {name: why all or part of it cannot be read}
    materials.without(["memo.docx"])             # a view that shares what was already read
    materials.verify("lease.pdf", quote)         # Verdict: ok, reason, message, passage, nearest
    materials.search("押金", offset=20)           # Hits: total, passages
    materials.picture("lease.pdf", 3, passage)   # page 3 as a PNG, with the passage marked

    document = materials.document("lease.pdf")   # or read_document(path), or text_document(name, text)
    document.text, document.place(offset)        # for paged reading; "page 3"
    document.folded                              # the text less its layout, to compare documents by
    verify(document, quote)                      # Verdict
    occurrences(document, quote)                 # every Passage that verifies
    passage_at(document, start, end)             # the Passage at offsets that were found before
    search([document], "deposit")                # Hits

A file that cannot be read is a `Document` whose `unreadable` says why, and a quote that is not found is
a `Verdict`. Only a bad folder, file name or query raises `EvidenceError`. All of it is thread-safe.
"""

from launcher.evidence.document import Document
from launcher.evidence.errors import EvidenceError
from launcher.evidence.finding import Hits, search
from launcher.evidence.matching import occurrences, verify
from launcher.evidence.materials import Materials
from launcher.evidence.passages import Passage, passage_at
from launcher.evidence.reading import read_document, text_document
from launcher.evidence.rows import Row
from launcher.evidence.verdicts import Reason, Verdict

__all__ = [
    "Document",
    "EvidenceError",
    "Hits",
    "Materials",
    "Passage",
    "Reason",
    "Row",
    "Verdict",
    "occurrences",
    "passage_at",
    "read_document",
    "search",
    "text_document",
    "verify",
]
