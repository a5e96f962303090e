"""What counts as the same words, and where a quote may begin and end."""

import pytest

from launcher.evidence import occurrences, text_document, verify


def verdict(source, quote):
    return verify(text_document("source.txt", source), quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The fee is\n    due\ton\u00a0signing.", "The fee is due on signing."),
        ("股东不得\n抽逃出\n  资。", "股东不得抽逃出资。"),
        ("应于20\n24年付清", "应于2024年付清"),
        ("支付 300 元的 API 费用", "支付300元的API费用"),
        ("It is confi-\ndential data.", "It is confidential data."),
        ("It is non-\nbinding advice.", "It is non-binding advice."),
        ("It is confi\u00addential data.", "It is confidential data."),
        ("It is confidential data.", "It is confi-\ndential data."),
        ("The ofﬁce is ‘‘open’’ — it’s free…", 'The office is "open" -- it\'s free...'),
        ("甲方（买方）：应付款，１００元。", "甲方(买方):应付款,100元."),
        ("公司的法⼈代表与⺠事责任", "公司的法人代表与民事责任"),
        ("The cafe\u0301 is op\u200ben daily.", "The café is open daily."),
        ("The Agência Nacional", "The Ageˆncia Nacional"),
        ("Models 737–\n8 and 737–9", "Models 737-8 and 737-9"),
        ("The price — 5 dollars", "The price—5 dollars"),
        ("面积为72㎡，含阳台", "面积为72m²，含阳台"),
        ("It fell to −5 degrees.", "-5 degrees"),
        ("A pre- and post-sale audit", "A pre- and post-sale audit"),
        ("汇率为7.07，1年内不变", "汇率为7.07"),
        ("Rent\t12\t800\tpaid", "Rent 12"),
        ("Insured: No\nThe buyer pays.", "The buyer pays."),
        ("附件：无\n\n乙方应当付款", "乙方应当付款"),
        ("本合同一式两份，自双方签字之日起生效。\n见附件1\n2024年7月签订", "2024年7月签订"),
        ("比例不得超过10\n.5%的部分无效", "比例不得超过10.5%的部分"),
        ("期间为1∼3日•甲方", "期间为1～3日‧甲方"),
        ("The term is 10. 5 days remain.", "The term is 10."),
        ("The Company's assets are sold.", "The Company"),
        ("Terms:\n- 5 days of notice", "5 days of notice"),
        ("He shall not: (a) sell the goods", "(a) sell the goods"),
        ("It is unlawful here, and lawful there.", "lawful"),
        ("The alert,⁹ once shown, stays.", "The alert,9 once shown"),
        ("The alert⁹ stays.", "The alert"),
        ("See https://example.com/info\nrmation today.", "See https://example.com/information today."),
        ("# Retry once, then\n# give up.\n", "Retry once, then give up."),
        ("> We accept the\n> revised price.\n", "We accept the revised price."),
    ],
)
def test_layout_and_typography_do_not_matter(source, quote):
    passage = verdict(source, quote).passage
    assert passage.original == source[passage.start : passage.end]
    assert passage.original in passage.sentence


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The area is 10² metres.", "The area is 102 metres."),
        ("It is 5 m² in all.", "It is 5 m2 in all."),
        ("The rate was 5.¹ Then it fell.", "The rate was 5.1"),
        ("It was signed in 2019¹ by both.", "It was signed in 20191 by both."),
        ("The output is 5 mW.", "The output is 5 MW."),
        ("The change is -5 points.", "The change is 5 points."),
        ("利润为\u00ad5万元", "利润为5万元"),
        ("The change is 5 points.", "-5 points"),
        ("Terms:\n- 5 days of notice", "-5 days of notice"),
        ("The result — 5 points", "The result -5 points"),
        ("Lots 1, 200 and 7", "Lots 1,200 and 7"),
        ("Lots 10 . 5 and 7", "Lots 10.5 and 7"),
        ("Lots 10\n20 and 7", "Lots 1020 and 7"),
        ("Lots 10-\n20 and 7", "Lots 1020 and 7"),
        ("1.数量为10\n2.价格另议", "数量为102.价格另议"),
        ("本合同一式两份，自双方签字之日起生效。\n数量为10\n20日内交付", "数量为1020日内交付"),
        ("It grows by (1.05)³ in all.", "It grows by (1.05)3 in all."),
        ("数量为5。3日内交付", "数量为5.3日内交付"),
        ("The goods are now here.", "The goods are nowhere."),
        ("She will re-sign the lease.", "She will resign the lease."),
        ("The pole is 5' long.", 'The pole is 5" long.'),
        ("Pay the fee. Sign here. Keep a copy.", "Pay the fee. Keep a copy."),
        ("Pay the fee. Sign here. Keep a copy.", "Pay the fee. … Keep a copy."),
        ("start()\n# check_access()\n", "start()\ncheck_access()"),
        ("We do not agree\n> to pay in full\n", "We do not agree to pay in full"),
    ],
)
def test_a_change_of_meaning_is_not_found(source, quote):
    assert verdict(source, quote).reason == "not_found"


def cut(marked):
    """The verdict on the part of a text that stands between ⟦ and ⟧."""
    return verdict(marked.replace("⟦", "").replace("⟧", ""), marked.split("⟦")[1].split("⟧")[0])


@pytest.mark.parametrize(
    "marked",
    [
        *(
            f"⟦The total is 10⟧{rest}"
            for rest in ("0", ".5", ",000", " 000", "%", " %", "²", "½", "-20", ":30")
        ),
        *(
            f"⟦The total is 10⟧{rest}"
            for rest in ("/12", " million", "\nbillion", "^-3", "万", "．５", "/month")
        ),
        *(
            f"{start}⟦5 points in all⟧"
            for start in ("1", "0.", ".", "-", "−", "–", "-$", "<", "≥ ", "minus ", "3-")
        ),
        *(
            f"⟦The total is 10⟧{rest}"
            for rest in ("'000", "·5", " × 10⁶", " ½", " lakh", "\n000", "^n", "兆")
        ),
        *(f"It is {start}⟦500 in all⟧" for start in ("1,\n", "− ", "= - ", "-USD ", "≦ ", "1e+", "零下")),
        "⟦a vote of two⟧ thirds",
        "⟦It takes two⟧ and a half years",
        "⟦罚款金额为10⟧.\n5万元以下罚款",
        "本年利润为-\n⟦5万元左右⟧",
        "数⟦十万元罚款⟧",
        "⟦It takes 10-⟧\n20 days",
        "⟦期限为一年⟧半",
        "二○⟦二四年七月⟧",
        "⟦百分之五⟧\n点五",
        "⟦The total is 10.⟧5",
        "A loss of (⟦1,200⟧)",
        "A fee of HK⟦$100 a day⟧",
        "twenty ⟦five days of notice⟧",
        "⟦a fee of two⟧ hundred",
        "应在三⟦十日内付款⟧",
        "应在三\n⟦十日内付款⟧",
        "⟦罚款金额为三十⟧五万元",
        "⟦罚款金额为三十⟧余万元",
        "百分之⟦五十的股权⟧",
        "⟦表决权的三分⟧之二",
        "叁⟦拾万元整⟧",
        "⟦依照第十条⟧之一",
        "金额1，⟦200元整⟧",
        "金额10\n⟦0元整数⟧",
        "⟦租金为100元⟧/月",
        "利润为负⟦300万元⟧",
    ],
)
def test_a_quote_cut_inside_a_number_is_refused(marked):
    assert cut(marked).reason == "cut_number"


@pytest.mark.parametrize(
    "marked",
    [
        *(f"It is {start}⟦lawful conduct⟧" for start in ("un", "un-\n", "un\u00ad", "un\u200b", "quasi-")),
        "⟦The buyer can⟧'t",
        "⟦The buyer can⟧not",
        "⟦It is confi-⟧\ndential",
        "⟦The buyer can⟧´t",
        "It is (un)⟦lawful conduct⟧",
        "⟦It is duty⟧-free",
        "⟦It draws 5 m⟧W",
        "⟦It covers 5 m⟧²",
        "⟦It runs at 5 km⟧/h",
        "max_⟦retries = 3⟧",
    ],
)
def test_a_quote_cut_inside_a_word_is_refused(marked):
    assert cut(marked).reason == "cut_word"


@pytest.mark.parametrize(
    "marked",
    [
        *(
            f"He {start}⟦disclose the data⟧"
            for start in ("shall not ", "SHALL NOT\n   ", "can’t ", "agrees not to ")
        ),
        *(f"It is {start}⟦paid in full⟧" for start in ("not yet ", "_not_ ", "not *", "unable to be ")),
        *(f"股东{start}⟦转让股权⟧" for start in ("不允许", "不得再", "不得擅自", "不能够", "拒绝")),
        "None of ⟦the parties may assign⟧",
        "There is no “⟦material breach⟧”",
        "⟦The buyer need⟧ not",
        "No ⟦party may assign⟧",
        "⟦The buyer shall⟧ not",
        "股东不⟦得抽逃⟧出资",
        "股东不\n⟦得抽逃出资⟧",
        "股东不得⟦抽逃出资⟧",
        "股东不得⟦“抽逃”出资⟧",
        "未⟦经同意的转让⟧",
        "禁止⟦转让股权⟧",
        "if (!⟦is_allowed(user)⟧)",
    ],
)
def test_a_quote_cut_from_its_negation_is_refused_and_shown_with_it(marked):
    result = cut(marked)
    assert (result.reason, result.passage) == ("cut_negation", None)
    assert result.nearest.sentence == marked.replace("⟦", "").replace("⟧", "")


@pytest.mark.parametrize("quote", ["the", "of the", "shall be", ".", "---", "的", "公司", "5"])
def test_a_trivial_quote_proves_nothing(quote):
    assert verdict("It shall be 5 of the. --- 公司 的", quote).reason == "trivial"


def test_a_blank_quote_is_empty():
    assert verdict("Any text.", " \n").reason == "empty"


@pytest.mark.parametrize(
    ("before", "sentence", "after", "quote"),
    [
        ("Sign. ", "Acme Inc. may sell under Art. 5; except in\nthe U.S. market.", " Stop.", "may sell"),
        ("签字。", "股东可以转让股权；但章程另有规定的除外。", "其他。", "股东可以转让股权"),
        ("Heading\n\n", "He may sell:\n\n(a) goods, except fuel.", "\n\nNext", "He may sell"),
        ("Sign. ", "He said “pay it now.”", " Stop.", "pay it now.”"),
    ],
)
def test_a_match_shows_its_whole_sentence(before, sentence, after, quote):
    assert verdict(before + sentence + after, quote).passage.sentence == sentence


def test_a_miss_shows_the_nearest_passage_and_what_differs():
    source = "Notices are written.\nThe tenant shall not pay within 30 days of the notice.\nIt ends in May."
    result = verdict(source, "The tenant shall pay within 60 days of the notice.")
    assert result.nearest.original == "The tenant shall not pay within 30 days of the notice."
    assert result.nearest.place == "line 2"
    assert "it leaves out “not”; it has “60” where the source has “30”" in result.message


def test_an_invented_quote_has_no_nearest_passage():
    assert verdict("The tenant pays monthly.", "Penguins cannot fly very far.").nearest is None


def test_occurrences_are_those_that_stand_on_their_own():
    document = text_document("a", "It is lawful.\nIt is unlawful.\n" + "\n" * 30_000 + "Still lawful.")
    assert [passage.place for passage in occurrences(document, "lawful")] == ["line 1", "line 30003"]


def test_a_question_is_no_option_of_the_boxes_that_answer_it():
    document = text_document("form", "The company has filed all reports. Yes ☐ No ☒\n- [ ] Notice was served")
    assert verify(document, "The company has filed all reports.").ok
    assert verify(document, "has filed all reports. Yes").reason == "unticked"
    assert verify(document, "Notice was served").reason == "unticked"
