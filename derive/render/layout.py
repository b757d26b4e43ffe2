"""Break a long formula into rows that fit the page, by an estimate of their width."""

import re
from collections.abc import Iterator

from derive.language.expression import App, Expr
from derive.language.latex.printer import Printer

BREAK = "\n"
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SCRIPT = 0.75
# Widths in ems, on the generous side. A letter or a digit is _LETTER wide.
_LETTER = 0.58
_WIDTHS = {
    **dict.fromkeys(("+", "-", r"\times", r"\odot"), 1.25),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\neq", r"\in", r"\to", "&"), 1.35),
    **dict.fromkeys((r"\sum", r"\prod", r"\int", r"\sqrt"), 1.2),
    **dict.fromkeys((r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\det", r"\lim"), 1.7),
    **dict.fromkeys((r"\max", r"\min", r"\sinh", r"\cosh", r"\tanh"), 2.1),
    **dict.fromkeys((r"\arcsin", r"\arccos", r"\arctan"), 3.0),
    **dict.fromkeys((r"\left", r"\right", r"\bigl", r"\bigr", r"\,"), 0.2),
    **dict.fromkeys(("(", ")", "[", "]", ",", ";"), 0.45),
    **dict.fromkeys((" ", BREAK, r"\!", r"\mathrm", r"\mathbf", r"\mathbb", r"\text"), 0),
    **dict.fromkeys((r"\operatorname", r"\boldsymbol", r"\hat", r"\bar", r"\tilde"), 0),
}


def width(latex: str) -> float:
    """In ems."""
    return _row(iter(_TOKEN.findall(latex)))


def _row(tokens: Iterator[str]) -> float:
    widest = total = 0.0
    for token in tokens:
        if token == "}":
            break
        if token == r"\end":
            _item(next(tokens), tokens)
            break
        if token == r"\\":
            widest, total = max(widest, total), 0
        else:
            total += _item(token, tokens)
    return max(widest, total)


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _row(tokens)
    if token in {r"\frac", r"\binom"}:
        return 0.4 + max(_item(next(tokens, ""), tokens), _item(next(tokens, ""), tokens))
    if token in {"^", "_"}:
        return _SCRIPT * _item(next(tokens, ""), tokens)
    if token == r"\begin":
        _item(next(tokens), tokens)
        return 1 + _row(tokens)
    return _WIDTHS.get(token, 0.8 if token.isupper() else _LETTER)


class _Breakable(Printer):
    """Marks where a row may end, and avoids what TeX cannot carry from one row to the next."""

    gap = BREAK

    def __init__(self, printer: Printer, room: float) -> None:
        super().__init__(printer.symbols, printer.domain, printer.e_is_taken)
        self.unbroken, self.room = printer, room

    def rank(self, expr: Expr) -> int:
        return self.unbroken.rank(expr)

    def fenced(self, inner: str, opening: str = "(", closing: str = ")") -> str:
        if width(inner) < self.room / 2:
            return super().fenced(inner.replace(BREAK, " "), opening, closing)
        return rf"\biggl{opening}{inner}\biggr{closing}"

    def function(self, call: App, bare: bool = True) -> str:
        whole = super().function(call, bare)
        if width(whole) < self.room or call.head not in {"Abs", "sqrt"}:
            return whole
        inner = self.write(call.args[0])
        return self.fenced(inner, "|", "|") if call.head == "Abs" else self.fenced(inner) + "^{1/2}"

    def fraction(self, top: str, bottom: str) -> str:
        if max(width(top), width(bottom)) < self.room:
            return super().fraction(top, bottom)
        return self.fenced(rf"{self.fenced(top)}{BREAK}\Big/ {self.fenced(bottom)}", "[", "]")


def rows(expr: Expr, printer: Printer, room: float) -> list[str]:
    """`room` is in ems."""
    whole = printer.write(expr)
    if width(whole) <= room:
        return [whole]
    breakable = _Breakable(printer, room - 4)
    filled: list[str] = []
    used = room
    for piece in _pieces(breakable.write(expr), room - 2):
        if filled and used + width(piece) <= room - 2:
            filled[-1] += f" {piece}"
            used += width(piece)
        else:
            continues_product = filled and not re.match(
                r"[-+=<>]|\\(cdot|odot|Big/|[lg]e |neq)", piece
            )
            after_comma = filled and filled[-1].endswith(",")
            filled.append(r"\times " + piece if continues_product and not after_comma else piece)
            used = width(filled[-1])
    return [row if width(row) <= room else _shrunk(row, room) for row in filled]


def _shrunk(row: str, room: float) -> str:
    """The last resort, for what has no place to break: a long exponent, or a long case."""
    return rf"\resizebox{{{room - 2:.0f}em}}{{!}}{{$\displaystyle {row}$}}"


def _pieces(latex: str, room: float) -> Iterator[str]:
    """Whole terms where they fit in a row, and their factors where they do not."""
    term: list[str] = []
    for piece in [*_split(latex), "+"]:
        if term and piece[0] in "+-=<>":
            whole = " ".join(term)
            yield from [whole] if width(whole) <= room else term
            term = []
        term.append(piece)


def _split(latex: str) -> Iterator[str]:
    piece, depth = "", 0
    for token in _TOKEN.findall(latex):
        depth += (token in {"{", r"\left", r"\begin"}) - (token in {"}", r"\right", r"\end"})
        if token == BREAK and not depth:
            yield piece
            piece = ""
        else:
            piece += " " if token == BREAK else token
    yield piece
