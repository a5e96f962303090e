from email.message import EmailMessage
from pathlib import Path

import pytest

from launcher.evidence import verify
from tests.evidence.files import found, lines, pdf, read

SIMPLIFIED = "租赁合同\r\n承租人应当在三十日内支付租金。"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, SIMPLIFIED) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gb18030")),
        ("big5", "租賃契約\n承租人應於三十日內給付租金。"),
        ("cp1252", "Lease\rThe rent is £500."),
        pytest.param("utf-8", "plain " * 50_000 + "\nThe café is let.", id="late accent"),
    ],
)
def test_text_is_read_in_the_encodings_that_people_use(encoding, text):
    assert verify(read("a.txt", text.encode(encoding)), text.splitlines()[1]).passage.place == "line 2"


def test_a_log_is_read_without_its_colours():
    log = "\x1b[?25l\x1b]0;title\x07\x1b[1A\x1b[31m2 failed\x1b(B\x1b[m, 7 passed"
    assert read("check.log", log).text == "2 failed, 7 passed"


@pytest.mark.parametrize(
    ("encoding", "note"), [("gbk", "合同已终止"), ("big5", "合約已終止"), ("cp1252", "café £5")]
)
def test_a_few_words_among_much_ascii_are_not_garbled(encoding, note):
    rows = [f"{number},item {number},paid" for number in range(2_000)]
    assert note in read("a.csv", "\n".join([*rows, f"9,{note},due"]).encode(encoding)).text


DECLARED = [
    ("windows-1250", "cp1250", "Najemca płaci czynsz za miesiąc."),
    ("koi8-r", "koi8-r", "Арендатор платит каждый месяц."),
    ("shift_jis", "cp932", "②敷金は二か月分とする。"),
    ("iso-2022-jp", "iso2022_jp", "敷金は二か月分とする。"),
    ("ks_c_5601-1987", "cp949", "보증금은 두 달치로 한다"),
    ("gb2312", "gb18030", "承租人应当支付押金给王镕。"),
    ("gb2312", "utf-8", "承租人应当支付押金。"),
    ("us-ascii", "cp1252", "The deposit is £900."),
]


@pytest.mark.parametrize(("label", "encoding", "text"), DECLARED)
def test_a_declared_charset_means_what_it_means_to_a_browser(label, encoding, text):
    assert read("a.html", f'<meta charset="{label}"><p>{text}'.encode(encoding)).text == text
    mail = f"Content-Type: text/plain; charset={label}\n\n{text}"
    assert verify(read("a.eml", mail.encode(encoding)), text).ok


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.bin", bytes(range(256)) * 4, "binary"),
        ("a.doc", b"x", "save it as DOCX"),
        ("a.JPG", b"x", "OCR"),
    ],
    ids=["binary", "old Word", "image"],
)
def test_other_files_are_named_as_unreadable(name, content, reason):
    assert reason in read(name, content).unreadable


MARKDOWN = """# Terms

> The **fee** is _due_ under [the *lease*](https://example.com/a_(b)),[^1] and
> `late_fee` is 2*3*4 dollars\\*.

It is un**lawful** to sublet. 股东**不**得抽逃出资。
The cap is ~~50~~ 60 days. Use `a * b * c` and `*args*` here.
"""


@pytest.mark.parametrize(
    ("quote", "ok"),
    [
        ("The **fee** is _due_ under", True),
        ("The fee is due under the lease, and late_fee is 2*3*4 dollars*.", True),
        ("the lease, and `late_fee` is", True),
        ("股东不得抽逃出资。", True),
        ("late_fee is 234 dollars", False),
        ("lawful to sublet.", False),
        ("得抽逃出资", False),
        ("The cap is 50", False),
        ("and args here.", False),
    ],
)
def test_markdown_is_quoted_as_written_or_as_rendered(quote, ok):
    assert verify(read("a.md", MARKDOWN), quote).ok == ok


def test_a_web_page_is_the_text_that_a_browser_shows():
    page = """<title>Terms</title><script>secret()</script><!-- note -->
    <p>The <b>f</b>ee &amp; tax<sup>[1]</sup> is <del>5</del> 10<sup>2</sup><span hidden> or less</span>.
    <div style="display: none">Unseen</div><ol type="a" start="2"><li><p>Pay<br>now.</ol>
    <table><tr><td><p>Monthly rent</p><td>12<tr><td>Deposit<td>34</table>"""
    document = read("a.html", page)
    shown = "Terms\n\nThe fee & tax[1] is 10².\n\nb. Pay\nnow.\n\n| Monthly rent | 12 |\n| Deposit | 34 |\n"
    assert document.text == shown
    assert verify(document, "The fee & tax is 10².").passage.place == "paragraph 2"


@pytest.mark.parametrize(
    ("sheet", "shown"),
    [
        (".a { display: none }", "Pay now"),
        (".a { display: none } p .a { display: inline }", "Pay 10 now"),
        ("#b { display: none } .a { display: inline }", "Pay now"),
        (".a { visibility: hidden !important } #b { visibility: visible }", "Pay now"),
        ("@media print { .a { display: none } } .a:hover, .a::after { display: none }", "Pay 10 now"),
        ("@media screen { i, .a { font-size: 0 } }", "Pay now"),
        (".a { color: #FFF }", "Pay now"),
        (".a { color: #FFF } p { background: navy }", "Pay 10 now"),
        (".a { text-decoration-line: line-through }", "Pay ~~10~~ now"),
        (".a { opacity: 0 }", "Pay now"),
        (".a { opacity: 0; transition: opacity 1s }", "Pay 10 now"),
        (".a { position: relative; top: -0.5em }", "Pay ¹⁰ now"),
        (".a { vertical-align: super }", "Pay ¹⁰ now"),
        ("p { text-transform: uppercase }", "PAY 10 NOW"),
    ],
)
def test_style_sheets_apply_as_in_a_browser(sheet, shown):
    assert read("a.html", f"<style>{sheet}</style><p>Pay <span class=a id=b>10</span> now").text == shown


def test_a_dark_page_and_a_broken_picture_lose_no_text():
    page = '<body bgcolor="#000000" text="#ffffff">Pay now.<img src="data:image/png;base64,A">'
    document = read("a.html", page)
    assert document.text == "Pay now." and document.problem.startswith("picture 1: a damaged picture")


def test_a_saved_page_has_its_saved_style_sheet_and_no_other(tmp_path):
    Path("site/a_files").mkdir(parents=True)
    Path("site/a_files/a b.css").write_text(".a { display: none }")
    Path("outside.css").write_text(".b { display: none }")
    sheets = '<link rel=stylesheet href="a_files/a%20b.css?v=2"><link rel=stylesheet href="../outside.css">'
    assert read("site/a.html", f"{sheets}<p class=a>Cancelled<p class=b>Shipped").text == "Shipped"


def test_a_form_shows_its_values_and_ticks():
    document = read(
        "a.html",
        """<p>Name: <input value="A. Tenant"><input type=hidden value=secret>
        <p>Pay <select><option>weekly<option selected>monthly</select> in advance.
        <p><input type=checkbox> I waive my rights<p><input type=radio checked> I accept the terms""",
    )
    true = ["Name: A. Tenant", "Pay monthly in advance.", "I accept the terms", "☐ I waive my rights"]
    assert found(document, *true, "secret", "weekly", "I waive my rights") == true


def test_the_plain_version_of_a_message_does_not_revive_what_is_struck_out():
    mail = message("Terms", "The buyer pays the fee. Sign here.")
    mail.add_alternative("<s>The buyer pays the fee.</s> Sign here.", subtype="html")
    assert found(read("a.eml", mail.as_bytes()), "The buyer pays the fee.", "Sign here.") == ["Sign here."]


@pytest.mark.parametrize("style", ["display: none", "color: white", "font-size: 0"])
@pytest.mark.parametrize("rest", ["Sign here.", ""])
@pytest.mark.parametrize("kind", ["plain", "x-amp-html", "html"])
def test_another_version_of_a_message_does_not_revive_what_is_hidden(style, rest, kind):
    mail = message("Terms", f"The buyer pays the fee. {rest}", subtype=kind)
    mail.add_alternative(f'<p style="{style}">The buyer pays the fee.</p>{rest}', subtype="html")
    document = read("a.eml", mail.as_bytes())
    assert found(document, "The buyer pays the fee.", "Sign here.") == ([rest] if rest else [])
    assert f"a text/{kind} version with other words" in document.problem


def test_a_plain_version_that_says_the_same_is_no_gap_and_an_invitation_is_read():
    mail = message("Terms", "SEE THE *terms* <https://example.com/a>\n[image: logo]")
    mail.add_alternative('See the <a href="https://example.com/a">terms</a><img src=cid:1>', subtype="html")
    mail.get_payload(1).add_related("p {}", subtype="css")
    mail.add_alternative("SUMMARY:Signing at noon", subtype="calendar")
    document = read("a.eml", mail.as_bytes())
    assert verify(document, "See the terms").ok and verify(document, "Signing at noon").ok
    assert document.problem is None


def test_the_page_that_outlook_wraps_in_rtf_is_read_as_a_page():
    document = read(
        "body.rtf",
        r"{\rtf1\ansi\ansicpg1252\fromhtml1 {\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset134 SimSun;}}"
        r"{\*\htmltag241 <style>.old \{display: none\}\par s \{color: red\}</style>}"
        r"{\*\htmltag64 <p class=old>}\htmlrtf {\htmlrtf0 The buyer pays.\htmlrtf\par}\htmlrtf0 "
        r"{\*\htmltag64 <p>}Caf\'e9{\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0 bar: \u8364?9 "
        r"{\*\htmltag84 <s>}net{\*\htmltag92 </s>} \htmlrtf{\f1\htmlrtf0 \'d1\'ba\'bd\'f0\htmlrtf}\htmlrtf0}",
    )
    assert document.text == "Café&bar: €9 ~~net~~ 押金"


def test_unclosed_tags_may_nest_to_any_depth():
    assert verify(read("a.html", "<font>" * 3000 + "Still readable."), "Still readable.").ok


def test_a_page_made_by_a_script_is_unreadable_not_empty():
    assert "no text" in read("a.html", "<div id=app></div><script src=app.js></script>").unreadable


def message(subject, body, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "sales@example.com", subject
    mail.set_content(body, **options)
    return mail


@pytest.fixture
def offer():
    mail = message("关于租金的报价", "We accept the offer")
    mail.add_alternative("<p>We <b>accept</b> the offer</p>", subtype="html")
    for name, content in {"terms.pdf": pdf(lines("without any conditions.")), "plans.rar": b"x"}.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    mail.add_attachment(
        "租金为每月三千元，押金另计。".encode("gb18030"), "text", "plain", filename="报价.txt"
    )
    mail.add_attachment(message("Earlier", "第一行\n我们不同意涨价。", charset="gb2312", cte="base64"))
    return mail.as_bytes()


def test_mail_is_read_with_its_attachments(offer):
    document = read("offer.eml", offer)
    places = {
        "关于租金的报价": "header Subject",
        "We accept the offer": "HTML body, paragraph 1",
        "without any conditions.": "attachment terms.pdf, page 1",
        "租金为每月三千元": "attachment 报价.txt, line 1",
        "我们不同意涨价。": "attachment message/rfc822, body, line 2",
    }
    assert {quote: verify(document, quote).passage.place for quote in places} == places
    assert document.text.count("accept") == 1
    assert document.problem.startswith("attachment plans.rar: .rar files are not read")


def test_no_quote_runs_from_a_message_into_its_attachment(offer):
    assert not verify(read("offer.eml", offer), "We accept the offer without any conditions.").ok


def test_a_message_that_was_cut_short_says_so(offer):
    assert "cut short" in read("offer.eml", offer[: offer.index(b"JVBER") + 40]).problem


def test_mail_nested_without_end_is_refused():
    assert "10 deep" in read("a.eml", "Content-Type: message/rfc822\n\n" * 30 + "Subject: x\n\ny").unreadable


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Sign here. ~~Stop. The buyer pays the fee.~~"),
        ("a.html", "Sign here. <s><p>Stop.<p>The buyer pays the fee.</s>"),
        ("a.html", 'Sign here. <span style="text-decoration: line-through">The buyer pays the fee.</span>'),
        ("a.eml", "Subject: Terms\nContent-Type: text/html\n\nSign here. <s>The buyer pays the fee.</s>"),
    ],
)
def test_struck_out_words_verify_only_with_their_marks(name, content):
    document = read(name, content)
    assert verify(document, "The buyer pays").reason == "struck_out"
    assert verify(document, "pays the fee.~~").ok and verify(document, "Sign here.").ok


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>1.5</sup>", "10^1.5"),
        ("10<sub>2</sub>", "10₂"),
        ("<math><msup><mn>10</mn> <mn>2</mn></msup></math>", "10 ^2"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("1<sup>st</sup> H<sub>2</sub>O", "1st H2O"),
    ],
)
def test_raised_and_lowered_figures_do_not_join_the_number_before_them(markup, text):
    assert read("a.html", markup).text == text


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("charset=utf-8; format=flowed; delsp=yes", "The café costs 10 \n00 a  \nmonth."),
        ("charset=us-ascii", "The café costs 1000 a month."),
    ],
)
def test_mail_is_read_as_a_mail_program_shows_it(parameters, body):
    document = read("a.eml", f"Subject: Rent\nContent-Type: text/plain; {parameters}\n\n{body}")
    assert verify(document, "The café costs 1000 a month.").ok
