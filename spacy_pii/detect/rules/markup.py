"""Words that belong to a format, without which a mail, a page or a program no longer works."""

import re
from collections.abc import Iterator

_BOUNDARY = re.compile(r"""(?i);\s{0,20}boundary="?([\w'()+,./:=?-]{8,70})""")
_DELIMITER = re.compile(r"(?m)^--(\S{8,72})")
_ENCODING = r"base(?:32|64)|utf-?(?:8|16|32)(?:-?[lb]e)?|(?:cp|windows-)125\d|iso-8859-\d\d?|latin-?1|us-ascii|[78]bit"
_STANDARDS = r"w3\.org|purl\.org|hl7\.org|apache\.org|opengis\.net|topografix\.com|schemas\.[a-z]{1,30}\.(?:org|com)"
#: Each has one group, which stays. A text must have one of the signs before it, in any letter case.
_FIXED = [
    (signs.split(), re.compile(pattern))
    for signs, pattern in (
        (
            "base3 base6 utf 125 -8859 n1 n-1 us-asc 7b 8b quoted-",
            rf"(?i)(?<![\w.@/-])({_ENCODING}|quoted-printable)(?![\w@-]|\.\w)",
        ),
        ("xmlns", rf"""xmlns(?::\w{{1,30}})?=["'](https?://(?:\w{{1,30}}\.)?(?:{_STANDARDS})/[\w./#-]{{0,100}})["']"""),
        ("\" '", r"""[:=(,] ?([bru]["'])"""),
        ("![ ]]>", r"(!\[CDATA\[|\]\]>(?:</[\w:.-]{1,80}>)?)"),
        ("*=", r"\b(filename\*=)"),
        ("@", r"@[\w-]{1,63}(:\d{2,5}/\d\d?)(?![\w/])"),
        ("port:", r"(?m)^ {0,40}port: (\d{1,5})\r?$"),
    )
]


def fixed_parts(text: str) -> Iterator[tuple[int, int]]:
    """Yield a mail's boundaries, names of encodings, XML's marks and namespaces, strings' prefixes and ports."""
    has = text.casefold().__contains__
    for signs, pattern in _FIXED:
        if any(map(has, signs)):
            yield from (match.span(1) for match in pattern.finditer(text))
    if declared := list(_BOUNDARY.finditer(text)):
        yield from (match.span(1) for match in declared)
        boundaries = {match[1] + end for match in declared for end in ("", "--")}
        yield from (line.span() for line in _DELIMITER.finditer(text) if line[1] in boundaries)
