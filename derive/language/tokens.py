"""Claim text as tokens, with pasted mathematical characters in their plain spelling."""

import re
import unicodedata
from dataclasses import dataclass

from derive.errors import InputError

MAX_LENGTH = 20_000

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items()}
_SPELLED_OUT = str.maketrans({letter: name for name, letter in GREEK.items()})

_SIGNS = {
    "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "^": "**",
    "==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "⩽": "<=", "⩾": ">=", "∈": "in", "∞": "oo",
    "→": "->", "′": "'", "’": "'", "∣": "|", "&": "and", "~": "not",
}  # fmt: skip
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:\.(?!T)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
       | (?P<raised>⁻?[{_RAISED}]+)
       | (?P<name>(?:(?![{_RAISED}ᵀ½¼¾⅓⅔])\w)+)
       | (?P<sign>\*\*|[<>=!]=|->|\.T\b|[-+*/@()\[\]{{}},;:|'!<>=√ᵀ]|[{"".join(_SIGNS)}])
       | (?P<stray>[^\s\u200b\ufeff])""",
    re.VERBOSE,
)
_KEYWORDS = {"and", "or", "not", "in"}


@dataclass(frozen=True)
class Token:
    kind: str  # number, raised, name, sign or end
    text: str
    start: int
    end: int


def plain_name(name: str) -> str:
    """`φ` and `phi` are one name, and so are `x₁` and `x_1`."""
    name = re.sub("[₀-₉]+", r"_\g<0>", name)
    return unicodedata.normalize("NFKC", name).translate(_SPELLED_OUT)


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the text is longer than the limit of {MAX_LENGTH:,} characters")
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, spelling = str(match.lastgroup), _SIGNS.get(match[0], match[0])
        if kind == "stray":
            hint = "; to read LaTeX, use the latex option" if spelling == "\\" else ""
            raise InputError(f"unexpected character {spelling!r}{hint}", text, match.start())
        if kind == "raised":
            spelling = unicodedata.normalize("NFKC", spelling).replace("−", "-")
        elif spelling in _KEYWORDS:
            kind = "sign"
        elif kind == "name" or spelling == "oo":
            kind, spelling = "name", plain_name(spelling)
        tokens.append(Token(kind, spelling, *match.span()))
    return [*tokens, Token("end", "", len(text), len(text))]
