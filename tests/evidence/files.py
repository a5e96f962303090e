"""Small PDF and Office files, spelt out so that each test shows what is in its file."""

import io
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from launcher.evidence import read_document, verify
from launcher.evidence.readers.ocr_extra import is_installed

with_ocr = pytest.mark.skipif(not is_installed(), reason="needs the ocr extra")
without_ocr = pytest.mark.skipif(is_installed(), reason="the ocr extra is installed")

PICTURE = "q 500 0 0 600 50 80 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q "
_HELVETICA = "/Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_document(Path(name))


def found(document, *quotes):
    """Those of the quotes that verify."""
    return [quote for quote in quotes if verify(document, quote).ok]


def printed(*texts, size=(900, 300)):
    """A picture of these lines."""
    image = Image.new("L", size, "white")
    ImageDraw.Draw(image).multiline_text(
        (40, 40), "\n".join(texts), font=ImageFont.load_default(32), spacing=16
    )
    return image


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def links(**targets):
    """A part's relationships. Each has its kind for an id."""
    each = (f'<Relationship Id="{kind}" Type="a/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f"<Relationships>{''.join(each)}</Relationships>"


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


def pdf(*pages, trailer="", field="", annotations="", font=_HELVETICA):
    """`field` is what was typed into a form field of each page."""
    fonts = "/Resources << /Font << /F 3 0 R >> >>"
    typed = lines(field, x=2, y=5)
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        f"<< /Type /Font {font} >>",
        f"<< /Subtype /Form /BBox [0 0 200 20] {fonts} /Length {len(typed)} >>\nstream\n{typed}\nendstream",
    ]
    if field:
        annotations += "<< /Subtype /Widget /F 4 /Rect [72 600 272 620] /AP << /N 4 0 R >> >>"
    widget = f"/Annots [{annotations}]"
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


def docx(*blocks, files=(), **parts):
    parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
    xml = {f"word/{name}.xml": f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()}
    return zipped({"_rels/.rels": links(officeDocument="word/document.xml"), **dict(files), **xml})
