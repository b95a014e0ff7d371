"""Compares an answer with what its scenario expects."""

from law.cases import CITATIONS

WORST_FIRST = ("broken", "jointly", "unknown", "met")
WORDS = {*WORST_FIRST, "absent", "caution", "duty"}


def word(finding):
    return "jointly" if finding.jointly else finding.outcome.value


def outcomes(findings, named):
    """Both sides in one form. Unknowns, rules met and duties are compared only where the scenario names them."""
    expected = {citation: set(words.split()) for citation, words in named.items()}
    assert set().union(*expected.values()) <= WORDS
    found = {}
    for citation in {*expected, *(each.citation for each in findings)}:
        words = {word(each) for each in findings if each.citation == citation}
        worst = {next((each for each in WORST_FIRST if each in words), "absent")}
        if citation in expected:
            found[citation] = (worst | words & {"caution"} | words & expected[citation] & {"duty"}) - {"absent"}
        elif unnamed := words & {"broken", "jointly", "caution"}:
            found[citation] = unnamed
    return found, {citation: words - {"absent"} for citation, words in expected.items()}


def implied_verdict(expected):
    words = set().union(*expected.values())
    return "prohibited" if words & {"broken", "jointly"} else "cannot-tell" if "unknown" in words else "allowed"


def deciding(findings, citation):
    """The findings under a citation that share the worst outcome there."""
    under = [each for each in findings if each.citation == citation]
    worst = next((each for each in WORST_FIRST if each in map(word, under)), None)
    return [each for each in under if worst in (None, word(each))]


def one_each(fragments, texts):
    return len(fragments) == len(texts) and all(any(part in text for text in texts) for part in fragments)


def faults(expect, answer):
    result, findings = answer.result, answer.result.findings
    found, expected = outcomes(findings, {key: words for key, words in expect.items() if key.startswith(CITATIONS)})
    pairs = {citation: (found[citation], expected.get(citation, set())) for citation in found}
    pairs["problems"] = list(map(str, answer.problems)), []
    pairs["verdict"] = result.verdict.value, expect.get("verdict", implied_verdict(expected))
    if "needs" in expect:
        pairs["needs"] = sorted(result.needs), sorted(expect["needs"])
    for key, limit in (("max_rate", result.max_rate), ("rate_cap", result.rate_cap)):
        if key in expect:
            pairs[key] = "none" if limit.value is None else limit.value, expect[key]
    if "duties" in expect:
        pairs["duties"] = {each.rule for each in findings if each.outcome == "duty"}, set(expect["duties"])
    for start in expect.get("silent", ()):
        pairs[f"what is found under {start}"] = [each.rule for each in findings if each.citation.startswith(start)], []
    for name, wanted in expect.get("rule", {}).items():
        pairs[name] = next((word(each) for each in findings if each.rule == name), "absent"), wanted
    for citation, level in expect.get("evidence", {}).items():
        pairs[f"evidence of {citation}"] = {each.evidence.value for each in deciding(findings, citation)}, {level}
    yield from (f"{key} is {got}, not {wanted}" for key, (got, wanted) in pairs.items() if got != wanted)

    for citation, words in expect.get("says", {}).items():
        messages = [each.message for each in findings if each.citation == citation]
        if not any(words in message for message in messages):
            yield f"{citation} does not say {words!r}: {messages}"
    if "notes" in expect and not one_each(expect["notes"], result.notes):
        yield f"the notes are {result.notes}"
    if not one_each(expect.get("warnings", ()), warnings := list(map(str, answer.warnings))):
        yield f"the warnings are {warnings}"
