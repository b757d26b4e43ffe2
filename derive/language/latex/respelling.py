"""Write an edit into the author's own LaTeX, leaving the rest as it was typed."""

import re

from derive.language.domain import Domain
from derive.language.expression import Expr, Path, Span, places, replace_at
from derive.language.latex.printer import Printer
from derive.language.printer import level

_OPENS = re.compile(r"[({\[]\s*$")
_NEEDS_SPACE = re.compile(r"\\[A-Za-z]+#[A-Za-z]")
_CLOSES = re.compile(r"\s*(\\right|\\[bB]igg?r?)?\s*\\?[)}\]]")


class _Quoting(Printer):
    """Whatever has a place in the text is copied from there."""

    def __init__(self, text: str) -> None:
        super().__init__({}, Domain(), e_is_taken=False)
        self.text = text

    def write(self, expr: Expr) -> str:
        return self.text[slice(*expr.span)] if expr.span else super().write(expr)


def respell(text: str, statement: Expr, path: Path, new: Expr, within: Span | None = None) -> str:
    """The text, or the stretch `within` it, with `new` at `path` of the statement read from it.

    The smallest part that can take the change without new brackets is written again.
    """
    first, last = within or (0, len(text))
    before, after = dict(places(statement)), dict(places(replace_at(statement, path, new)))
    printer = _Quoting(text)
    for depth in range(len(path), 0, -1):
        old, changed = before[path[:depth]], after[path[:depth]]
        if not old.span:
            continue
        start, end = old.span
        head, tail, written = text[first:start], text[end:last], printer.write(changed)
        if text.startswith("- ", start) and re.match(r"-\S", written):
            written = f"- {written[1:]}"
        is_enclosed = depth == 1 or (_OPENS.search(head[-10:]) and _CLOSES.match(tail))
        same_sign = written.startswith("-") == text.startswith("-", start)
        is_token = end - start == 1 < len(written)  # such as the 2 of x^2
        if is_enclosed or (level(changed) >= level(old) and same_sign and not is_token):
            return (
                head + " " * bool(_NEEDS_SPACE.search(head[-20:] + "#" + written)) + written + tail
            )
    return printer.write(after[()])
