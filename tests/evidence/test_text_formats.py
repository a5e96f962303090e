from email.message import EmailMessage

import pytest

from launcher.evidence import verify
from tests.evidence.files import PICTURE, lines, pdf, read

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
    assert read("check.log", "\x1b[31m2 failed\x1b[0m, 7 passed").text == "2 failed, 7 passed"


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
    for name, content in {"terms.pdf": lines("without any conditions."), "scan.pdf": PICTURE}.items():
        mail.add_attachment(pdf(content), "application", "octet-stream", filename=name)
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
    assert document.problem.startswith("attachment scan.pdf: page 1: a scan")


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
