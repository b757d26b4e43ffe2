"""An author's words in LaTeX, where they stay text whatever characters they hold."""

import re
import unicodedata

from derive.language.expression import Var
from derive.language.latex.printer import to_latex
from derive.language.tokens import GREEK

_SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    "[": "{[}", "]": "{]}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''",
    "…": r"\dots{}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
    "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "\u00a0": "~",
}  # fmt: skip
_MATHEMATICAL = {letter: to_latex(Var(name)) for name, letter in GREEK.items()} | {
    "±": r"\pm", "×": r"\times", "·": r"\cdot", "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\neq",
    "≈": r"\approx", "∞": r"\infty", "→": r"\to", "∈": r"\in", "∂": r"\partial", "∇": r"\nabla",
    "²": "^2", "³": "^3", "ᵀ": r"^\top", "√": r"\surd", "∑": r"\sum", "½": r"\frac{1}{2}",
}  # fmt: skip
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """One paragraph. Letters that TeX has no command for are left as they are."""
    text = re.sub(r'(?<![^\s(])"', "“", " ".join(re.split(r"[^\S\u00a0]+", text))).replace('"', "”")
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _MATHEMATICAL:
        return rf"\ensuremath{{{_MATHEMATICAL[character]}}}"
    decomposed = unicodedata.normalize("NFD", character)
    letter, mark = decomposed[0], decomposed[1:]
    if letter.isascii() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return _SPECIAL.get(character, character if character.isprintable() else "")


def stand_ins(latex: str) -> list[str]:
    """Preamble lines that let pdflatex show a code for each letter that it has no font for."""
    codes = [f"{ord(c):04X}" for c in sorted(set(latex)) if not c.isascii()]
    lines = [
        rf"\DeclareUnicodeCharacter{{{c}}}{{\allowbreak\mbox{{\tiny [U+{c}]}}}}" for c in codes
    ]
    return [r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"] if lines else []
