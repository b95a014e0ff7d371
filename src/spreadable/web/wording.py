"""The library's cures name commands and paths. On a page they name pages."""

import re

_QUOTE = r"(?:\"|&#34;)"
_FARM = rf"(?:{_QUOTE}[^<>\n]*?{_QUOTE}|[^\s<>]+)"
_CHANGES = {
    rf"spreadable (?:import|fetch) {_FARM} ([a-z-]+)(?: FILE)?": r"add the \1 on the Files page",
    rf"spreadable confirm {_FARM} ([a-z-]+)": r"confirm the \1 on the Map",
    rf"spreadable remove {_FARM} log --name ID --reason WHY": "choose it on the Log page",
    rf"spreadable remove {_FARM} [a-z-]+ --file {_QUOTE}[^<>\n]*?{_QUOTE}": "remove it on the Files page",
    rf"spreadable init {_FARM} --set ([\w=]+)(?: \(or \w+=no\))?": "answer it on the Questions page",
    r"spreadable check judges": "the Audit page judges",
    r"To add it: import storage": "Add it on the Files page",
    r"Change any with --set\.": "Change them above.",
    r"Assumed, unless you --set otherwise": "Assumed",
    r"say what you see: --set soil_condition=dry": "say above what you see.",
    r"(?:, or )?give a saved reply with --forecast FILE": ", or drop in a saved forecast",
    r"[,;]? (?:as in|or,? [^.<>]*?add) --(?:reason|now) [^<>\n]*?(?=\.? *$|\.?<|\. )": "",
    rf"(?:,? as in| with)? --column {_QUOTE}?[^=<>]*=\w+{_QUOTE}?": " below",
    r"--crs\b": "the coordinate system",
    r"--layer\b": "the layer's name",
    r"^--set (\w+)=[^:]*: ": "",
    r"--(?:set|pin|bar) ": "",
    r"(?:[A-Z]:\\|(?<![\w:/<])/)(?:[^\\/<>\n:\"]+[\\/])+(?=[^\\/<>\n]+\.\w+)": "",
}


def for_the_page(text: str) -> str:
    """No change reaches across a tag, so a whole report may be given."""
    for pattern, words in _CHANGES.items():
        text = re.sub(pattern, words, text)
    return text
