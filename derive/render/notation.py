"""How one derivation writes its mathematics, in a document or in a notebook."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import replace

from derive.derivation import Derivation
from derive.derivation.chain import IFF, Steps
from derive.derivation.setting import Setting
from derive.derivation.statements import Statement
from derive.errors import InputError
from derive.language.domain import Domain, is_declaration, paired
from derive.language.expression import App, Expr, Var, app, walk
from derive.language.latex.printer import SIGNS, Printer
from derive.language.shapes import shape_of

LINK_SIGNS = SIGNS | {IFF: r"\iff"}


class Notation(Printer):
    """A printer that knows the shapes of defined names, and reads the mathematics in prose."""

    def __init__(self, derivation: Derivation) -> None:
        written = [s.written for s in derivation.statements if s.written]
        lines = [
            line for part in derivation.parts if isinstance(part, Steps) for line in part.lines
        ]
        e_is_taken = any(Var("e") in walk(line) for line in (*written, *lines))
        super().__init__(derivation.symbols, Domain(), e_is_taken)
        self.final = derivation.setting
        self._enter(derivation.setting)

    def under(self, setting: Setting | None) -> "Notation":
        """With the arrays and functions that one chain declares for itself."""
        local = copy(self)
        local._enter(setting or self.final)
        return local

    def _enter(self, setting: Setting) -> None:
        self.setting = setting
        names = [d.left for d in setting.definitions if isinstance(d.left, Var)]
        self.domain = setting.stated.also(*(app("in", n, app("R", *self._shape(n))) for n in names))

    def _shape(self, expr: Expr) -> tuple[Expr, ...]:
        with suppress(InputError):  # it may use an array that only one chain declares
            return shape_of(self.setting.unfolded(expr), self.setting.stated.shapes)
        return ()

    def rank(self, expr: Expr) -> int:
        return len(self._shape(expr)) if self.domain.shapes else 0

    def prose(self, text: str, plain: Callable[[str], str]) -> str:
        """Claim text between backticks becomes mathematics; `plain` writes all the rest."""
        pieces = re.split(r"`([^`]+)`", text)
        return "".join(
            (k % 2 and self._inline(piece)) or plain(piece) for k, piece in enumerate(pieces)
        )

    def _inline(self, text: str) -> str:
        for setting in (self.setting, self.final):
            with suppress(InputError):
                return f"${self.write(setting.read(text))}$"
            with suppress(InputError):
                return self.conditions(setting.read_conditions(text))
        return ""

    def conditions(self, conditions: Iterable[Expr]) -> str:
        """As a list in words, each between dollar signs."""
        return in_words([self._in_a_sentence(condition) for condition in paired(conditions)])

    def _in_a_sentence(self, condition: Expr) -> str:
        match condition:
            case App("random", (name,)):
                return f"${self.write(name)}$ be random"
            case App("independent", (name, other)):
                return f"${self.write(name)}$ be independent of ${self.write(other)}$"
            case App("function", _):
                return f"${self.write(condition)}$ be smooth"
            case App("in", (name, App("Sym" | "SPD" as kind, (size,)))):
                square = self.write(app("in", name, app("R", size, size)))
                return f"${square}$ be symmetric" + " positive definite" * (kind == "SPD")
        return f"${self.write(condition)}$"


def in_words(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def hypotheses(part: Steps | Statement, standing: Iterable[Expr]) -> list[Expr]:
    """The conditions to state with a result: all but the `standing` shapes and the assumptions."""
    setting = part.setting
    if setting is None:
        return []
    known = {c for c in standing if is_declaration(c)}
    known |= {c for assumption in setting.assumptions for c in assumption.conditions}
    conditions = [condition for condition in part.conditions if condition not in known]
    if isinstance(part, Steps):
        # A middle line may have made `n` a whole number, where the two ends do not say so.
        ends = replace(setting, implied=Domain()).after(part.lines[0]).after(part.lines[-1])
        unsaid = (c for c in setting.implied.conditions if c not in ends.implied.conditions)
        conditions += setting.bearing_on([part.lines[0], part.lines[-1]], unsaid)
    return conditions
