import io
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from launcher.evidence import EvidenceError, Materials, Row, occurrences, search, text_document, verify
from tests.evidence.files import lines, pdf, read

TABLES = {
    "a.csv": "Accounts\nItem,2023,2024\nRent,800,800\n",
    "a.md": "| Item | 2023 | 2024 |\n|---|---|---|\n| Rent | 800 | 800 |\n",
    "a.html": "<table><tr><th>Item<th>2023<th>2024<tr><td>Rent<td>800<td>800</table>",
}


@pytest.mark.parametrize("name", TABLES)
def test_each_occurrence_has_its_own_context_and_cell(name):
    first, second = occurrences(read(name, TABLES[name]), "800")
    assert (first.before, first.after) == ("| Rent | ", " | 800 |")
    assert (second.before, second.after) == ("| Rent | 800 | ", " |")
    assert second.row == Row(("Rent", "800", "800"), ("Item", "2023", "2024"), first=2, last=2)


def test_a_second_table_on_a_sheet_has_its_own_header_and_a_row_of_amounts_is_none():
    document = read("a.csv", "Rent,800\nFees,900\n\nTenant,Owes\nSmith,700\n")
    assert verify(document, "900").passage.row.header == ()
    assert verify(document, "700").passage.row.header == ("Tenant", "Owes")


@pytest.mark.parametrize("query", ["1234567", "1,234,567", "1 234 567"])
def test_a_figure_is_found_with_or_without_its_separators(query):
    same = ["1234567", "1,234,567", "1 234 567", "1'234'567", "12,34,567", "1.234.567"]
    document = text_document("a", " or ".join([*same, "1234.567", "123,4567", "12345 67"]))
    assert [hit.original for hit in search([document], query).passages] == same


def test_a_page_is_shown_with_its_passage_marked(tmp_path):
    Path("a.pdf").write_bytes(pdf(lines("Cover"), lines("The rent is due.") + lines("Sign here.", y=100)))
    Path("a.txt").write_text("No pages.")
    materials = Materials(Path())
    passage = materials.verify("a.pdf", "Sign here.").passage
    plain, marked, strip = (
        Image.open(io.BytesIO(materials.picture("a.pdf", passage.page, mark, crop=crop)))
        for mark, crop in ((None, False), (passage, False), (passage, True))
    )
    scale = plain.height / 792
    changed = [edge / scale for edge in ImageChops.difference(plain, marked).getbbox()]
    assert changed == pytest.approx([72, 792 - 110, 122, 792 - 97], abs=6)
    assert strip.width == plain.width and strip.height < plain.height / 5
    for source, page, complaint in (("a.pdf", 3, "no page 3"), ("a.txt", 1, "no pages")):
        with pytest.raises(EvidenceError, match=complaint):
            materials.picture(source, page)
