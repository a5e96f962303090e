"""Small PDF and Word files, written by hand so that each test shows what is in its file."""

import io
import zipfile
from pathlib import Path

from launcher.evidence import read_document

PICTURE = "q 500 0 0 600 50 80 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q "
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_document(Path(name))


def lines(*texts, x=72, y=700, size=11):
    """PDF operators that print these lines. Text between two `^` is raised and small."""
    stream = ""
    for number, text in enumerate(texts):
        stream += f"BT {x} {y - number * size * 1.25} Td "
        for index, piece in enumerate(text.split("^")):
            style = f"/F {size * 0.65} Tf {size * 0.35} Ts" if index % 2 else f"/F {size} Tf 0 Ts"
            stream += f"{style} <{piece.encode('cp1252').hex()}> Tj "
        stream += "ET "
    return stream


def pdf(*pages, trailer="", field=""):
    """`field` is what was typed into a form field of each page."""
    fonts = "/Resources << /Font << /F 3 0 R >> >>"
    typed = lines(field, x=2, y=5)
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Subtype /Form /BBox [0 0 200 20] {fonts} /Length {len(typed)} >>\nstream\n{typed}\nendstream",
    ]
    widget = "/Annots [<< /Subtype /Widget /F 4 /Rect [72 600 272 620] /AP << /N 4 0 R >> >>]" * bool(field)
    for stream in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {contents} {fonts} {widget} >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    ending = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + ending).encode()


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*pieces, style=""):
    runs = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{style}</w:pPr>{runs}</w:p>"


def docx(*blocks, **parts):
    parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        link = '<Relationship Type="relationships/officeDocument" Target="word/document.xml"/>'
        package.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        for name, xml in parts.items():
            package.writestr(f"word/{name}.xml", f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>")
    return file.getvalue()
