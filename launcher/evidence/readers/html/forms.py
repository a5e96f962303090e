"""What the controls of a form show."""

from selectolax.lexbor import LexborNode

from launcher.evidence.ticks import box_of

CONTROLS = ("input", "select")
_NO_TEXT = ("hidden", "password", "image", "file", "range", "color")


def shown_in(control: LexborNode) -> str:
    if control.tag == "select":
        return ", ".join(option.text(strip=True) for option in _chosen(control))
    kind = (control.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return box_of("checked" in control.attributes)
    return "" if kind in _NO_TEXT else control.attributes.get("value") or ""


def _chosen(menu: LexborNode) -> list[LexborNode]:
    selected = menu.css("option[selected]")
    if "multiple" in menu.attributes:
        return selected
    return selected[-1:] or menu.css("option")[:1]
