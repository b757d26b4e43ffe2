"""A place in the tokens of a text, and the errors that point at it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

from derive.errors import InputError
from derive.language.expression import (
    Expr,
)
from derive.language.tokens import Token, tokenize

MAX_DEPTH = 60


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens, self.position, self.depth = tokenize(text), 0, 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *spellings: str) -> Token | None:
        return self.take() if self.next.text in spellings else None

    def expect(self, spelling: str) -> Token:
        return self.accept(spelling) or self.unexpected(repr(spelling))

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        raise InputError(message, self.text, self.next.start if at is None else at)

    def unexpected(self, wanted: str) -> NoReturn:
        if self.next.kind == "end":
            self.fail(f"expected {wanted}, but the text ends here")
        juxtaposed = self.next.kind in {"name", "number"} or self.next.text == "("
        hint = "; write a product with '*'" if juxtaposed and wanted != "a name" else ""
        found = self.text[self.next.start : self.next.end]
        self.fail(f"expected {wanted}, not {found[:20]!r}{hint}")

    def finish(self) -> None:
        if self.next.kind != "end":
            self.unexpected("an operator or the end")

    def whole(self, read: Callable[[], Expr]) -> Expr:
        result = read()
        self.finish()
        return result

    def several(self, read: Callable[[], Expr], *separators: str) -> list[Expr]:
        items = [read()]
        while self.accept(*separators or ","):
            items.append(read())
        return items

    def since(self, start: int, expr: Expr) -> Expr:
        return replace(expr, span=(start, self.tokens[self.position - 1].end))

    def descend(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > MAX_DEPTH:
            self.fail(f"nested deeper than the limit of {MAX_DEPTH} levels")
