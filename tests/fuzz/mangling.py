"""Spoils a good input in a few random ways."""

import re

AWKWARD = [
    *b"""0 -1 -0 .5 1e999 1e-999 nan inf -inf 1/0 0/0 1/2 1,000,00 1.2.3 99999999999999999999 0x10 1_0 5- -5-3 9-2 <0 >
    0001-01-01 9999-12-31 2026-02-30 2026-03-08T02:30 24:00 25:61 13/13/13 0001-01-01T00:00+23:00 9999-12-31T23:59-23:00
    null true [] {} [[ ]] " ' "" \\ = == , ; | # % ( ) / - + & &amp; <a> </ none n/a never to and not per total
    gal/ac ton/ac in ft m h days k x field date method acres latitude * ^.*$ {0} %s""".split(),
    *(each.encode() for each in "\0\t\n\r \N{BOM}\N{NO-BREAK SPACE}\N{RIGHT-TO-LEFT OVERRIDE}½²٣①İß∞°\N{EN DASH}"),
    b"\xff",
    b"\\ud800",
    b"9" * 400,
    b"9" * 5_000,
]
_TOKEN = re.compile(rb"[\d.]+|[A-Za-z_]+|.", re.DOTALL)
_LONGEST = 100_000


def mangled(random, data, others):
    """`others` are good inputs of the same kind, whose tokens are mixed in."""
    tokens = _TOKEN.findall(data)
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        words = [place for place, token in enumerate(tokens) if token[:1].isalnum()]
        start = random.choice(words) if words and random.random() < 0.6 else random.randrange(len(tokens) + 1)
        span = slice(start, start + random.choice([0, 1, 1, 1, 1, 2, 3, 8]))
        match random.randrange(10):
            case 0:
                del tokens[span]
            case 1:
                tokens[span] = [b"".join(tokens[span])[:100] * random.choice([2, 2, 30, 20_000])]
            case 2:
                tokens[span] = [random.randbytes(random.randint(1, 4))]
            case 3 if random.random() < 0.3:
                del tokens[start:]
            case 3 | 4 | 5:
                borrowed = _TOKEN.findall(random.choice(others))
                first = random.randrange(len(borrowed))
                tokens[span] = borrowed[first : first + random.randint(1, 4)]
            case _:
                tokens[span] = [random.choice(AWKWARD)]
    return b"".join(tokens)[:_LONGEST]
