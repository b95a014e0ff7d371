"""Every numbered paragraph of the 2017 proposal, and of the excerpt of NR 243.14, has a rule, duty or definition."""

import re

import pytest
from law.cases import RULES, STATE_RULES

from spreadable.law.books import load
from spreadable.law.rule import Edition, Kind


def cited(section, paragraphs):
    return [section + paragraph for paragraph in paragraphs.split()]


PROPOSAL = [
    *cited("NR 151.015", "(8l) (8p) (8t) (8x) (15n) (15w) (17) (18r)"),
    *cited(
        "NR 151.075",
        """
        (1) (2) (3) (4) (4)(a) (4)(b) (4)(c) (4)(d) (5) (6) (7) (8) (9)
        (10) (10)(a) (10)(a)1 (10)(a)2 (10)(a)2.a (10)(a)2.b (10)(a)2.c
        (10)(b) (10)(b)1 (10)(b)2 (10)(b)3 (10)(b)3.a (10)(b)3.b (10)(b)3.c (10)(c)
        (11) (11)(a) (11)(a)1 (11)(a)2 (11)(a)2.a (11)(a)2.b (11)(a)2.c
        (11)(b) (11)(b)1 (11)(b)2 (11)(b)3 (11)(b)3.a (11)(b)3.b (11)(b)3.c (11)(c)
        (12) (12)(a) (12)(a)1 (12)(a)2 (12)(a)3 (12)(a)3.a (12)(a)3.b (12)(a)3.c (12)(b)
        (13) (13)(a) (13)(b) (13)(c) (13)(d) (14) (15) (16)
        """,
    ),
    "NR 243.143",
]
EXCERPT = cited(
    "NR 243.14",
    """
    (2)(b)12 (2)(b)13 (2)(c) (2)(d) (2)(e) (2)(f) (3)
    (4) (4)(a) (4)(a)1 (4)(a)2 (4)(a)2.a (4)(a)2.b (4)(a)2.c (4)(a)3 (4)(a)3.a (4)(a)3.b
    (4)(a)4 (4)(a)4.a (4)(a)4.b (4)(a)5 (4)(a)6 (4)(b)
    """,
)
PARAGRAPHS = PROPOSAL + EXCERPT

LEVELS = (r"\(\d+\)", r"\([a-z]\)", r"\d\.", r"[a-z]\.")
NUMBER = re.compile(rf"(?:^|(?<=[a-z\d]\. ))({'|'.join(LEVELS)}) (?=[A-Z\d])", re.MULTILINE)
"""A paragraph's number opens a line or follows a sentence. In a cross-reference, no sentence follows it."""


def is_under(paragraph, parent):
    return paragraph.startswith(parent) and (parent.endswith(")") or paragraph.startswith(f"{parent}."))


def encoded(edition):
    provisions = (each for each in load(RULES, edition).provisions if each.kind not in (Kind.CAUTION, Kind.NOTE))
    return {paragraph for provision in provisions for paragraph in provision.paragraphs}


def lacking(paragraphs, edition):
    """A parent is covered by its children, so only paragraphs without any are looked for."""
    parents = {parent for parent in paragraphs for each in paragraphs if each != parent and is_under(each, parent)}
    return sorted(set(paragraphs) - parents - encoded(edition))


def test_every_paragraph_of_the_two_texts_is_encoded():
    assert lacking(PARAGRAPHS, Edition.PROPOSAL) == []


def test_the_law_in_force_keeps_every_paragraph_but_for_the_renumbered_definitions():
    assert lacking(PARAGRAPHS, Edition.IN_FORCE) == cited("NR 151.015", "(8l) (8x)")
    assert set(cited("NR 151.015", "(11m) (13j)")) <= encoded(Edition.IN_FORCE)


def test_a_paragraph_with_no_provision_is_noticed():
    assert lacking(cited("NR 151.075", "(13) (13)(a) (13)(e)"), Edition.PROPOSAL) == ["NR 151.075(13)(e)"]


def numbered(section, text):
    path = []
    for number in NUMBER.findall(text):
        level = next(place for place, shape in enumerate(LEVELS) if re.fullmatch(shape, number))
        path[level:] = [number]
        yield section + "".join(path).removesuffix(".")


def test_the_list_holds_every_paragraph_of_the_proposal(shared):
    text = (shared / "law" / "nr151-2017-proposal.txt").read_text(encoding="utf-8")
    definitions = re.findall(r"^NR 151\.015\(\w+\)", text, re.MULTILINE)
    section, last = re.search(r"^NR 151\.075 (.*)^(NR 243\.143)\.", text, re.MULTILINE | re.DOTALL).groups()
    assert [*definitions, *numbered("NR 151.075", section), last] == PROPOSAL


def test_the_list_holds_every_paragraph_of_the_excerpt(shared):
    text = (shared / "law" / "nr243-14-excerpt.txt").read_text(encoding="utf-8")
    assert re.findall(r"^(NR 243\.14\(\S+?)\.? ", text, re.MULTILINE) == EXCERPT


@pytest.mark.parametrize("edition", Edition)
def test_summaries_paraphrase_the_law(shared, edition):
    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return {" ".join(words[start : start + 8]) for start in range(len(words) - 7)}

    copied = set().union(*(runs(path.read_text(encoding="utf-8")) for path in (shared / "law").glob("nr*.txt")))
    assert copied
    assert [each.name for each in load(STATE_RULES, edition).provisions if runs(each.summary) & copied] == [
        "silurian-bedrock"  # It lists the sixteen counties.
    ]
