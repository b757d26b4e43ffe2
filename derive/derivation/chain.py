"""Chains: a first line, and the steps that lead on from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self

from derive.derivation.rules.moves import Move, Rule
from derive.derivation.setting import Line, Setting
from derive.derivation.statements import Statement, caller
from derive.errors import InputError
from derive.language.claim import Claim
from derive.language.domain import Domain
from derive.language.expression import App, Expr, app

IFF = "<=>"


@dataclass(frozen=True)
class Link:
    """A step as written. An equivalence is two statements, one for each direction."""

    relation: str
    line: Expr
    reason: str
    statements: tuple[Statement, ...]


class Steps:
    """What the two kinds of chain share. `chain[k]` is line `k` as a SymPy expression."""

    def __init__(self, first: Expr, name: str, setting: Setting) -> None:
        self.name, self.place = name, caller()
        self.setting = setting.after(first)
        self.lines = [first]
        self.links: list[Link] = []
        self.relation = "="
        self._conclusion: Statement | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, position: int) -> Any:
        from derive.language.symbolic import to_sympy

        return to_sympy(self.lines[position], self.setting.domain, plain=True)

    def __repr__(self) -> str:
        rows = (f"  {link.relation} {link.line}    [{link.reason}]" for link in self.links)
        return "\n".join([str(self.lines[0]), *rows])

    def rewrite(self, rule: Rule, reason: str = "", *, at: Line = None) -> Self:
        """Let a rule compute the next line, from the whole line or from the part `at`."""
        move = self._move(rule, at)
        return self._step(move.relation, move.line, reason or move.reason, move)

    def _move(self, rule: Rule, at: Line = None) -> Move:
        if not isinstance(rule, Rule):
            raise InputError(
                "rewrite takes a rule, such as expand() with its brackets; "
                "make one of your own with rule(reason, how)"
            )
        return rule.applied(self.lines[-1], self.setting, at)

    def _stated(self, relation: str, line: Expr, reason: str | Rule) -> Self:
        if isinstance(reason, str):
            return self._step(relation, line, reason, None)
        move = self._move(reason)
        return self._step(relation, line, move.reason, move.towards(relation, line, self.setting))

    def _step(self, relation: str, line: Expr, reason: str, move: Move | None) -> Self:
        relation = self._sign(relation)
        overall, setting, place = (
            _composed(self.relation, relation),
            self.setting.after(line),
            caller(),
        )
        reread = [c for c in self.setting.domain.conditions if c not in setting.domain.conditions]
        if reread and self.links:
            raise InputError(
                f"this line makes a size of an index that the steps before it took for every "
                f"index, in {reread[0].children[0]}; rename one of the two"
            )
        statements = tuple(
            Statement(
                "step",
                claim,
                reason + remark,
                place,
                name=self.name,
                lemma=move.lemma if move else None,
                rests_on=(*setting.assumed_by(claim), *(move.cites if move else ())),
                surroundings=None if self.links else setting.domain,
                continues=bool(self.links) and relation != IFF,
            )
            for claim, remark in self._claims(relation, line, setting)
        )
        self.links.append(Link(relation, line, reason, statements))
        self.lines.append(line)
        self.relation, self.setting, self._conclusion = overall, setting, None
        return self

    def _sign(self, relation: str) -> str:
        return relation

    def _claims(self, relation: str, line: Expr, setting: Setting) -> list[tuple[Claim, str]]:
        return [(setting.claim(app(relation, self.lines[-1], line)), "")]

    def _concluded(self) -> Claim | str:
        return self.setting.claim(app(self.relation, self.lines[0], self.lines[-1]), *self.lines)

    @property
    def conditions(self) -> tuple[Expr, ...]:
        """The stated conditions that bear on any line, and what only a middle line implies."""
        setting, ends = self.setting, (self.lines[0], self.lines[-1])
        evident = replace(setting, implied=Domain()).after(ends[0]).after(ends[1]).implied
        hidden = (c for c in setting.implied.conditions if c not in evident.conditions)
        stated = setting.bearing_on(self.lines, setting.stated.conditions)
        return (*stated, *setting.bearing_on(ends, hidden))

    @property
    def conclusion(self) -> Statement:
        """The relation between the first line and the last."""
        steps = tuple(statement for link in self.links for statement in link.statements)
        if not steps:
            raise InputError(f"{self.place}: this chain has no steps")
        if len(steps) == 1:
            return steps[0]
        if self._conclusion is None:
            reason = f"conclusion: {self.name}" if self.name else "conclusion"
            self._conclusion = Statement(
                "conclusion", self._concluded(), reason, self.place, name=self.name, rests_on=steps
            )
        return self._conclusion

    @property
    def statements(self) -> tuple[Statement, ...]:
        last = self.conclusion
        return (*last.rests_on, last) if last.kind == "conclusion" else (last,)


class Chain(Steps):
    """Expressions, each equal to the one before it or bounding it.

    The reason for a stated line is a few words, or a rule that leads to a line equal to it.
    """

    def equals(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated("=", self.setting.read(line), reason)

    def at_most(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated("<=", self.setting.read(line), reason)

    def less_than(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated("<", self.setting.read(line), reason)

    def at_least(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated(">=", self.setting.read(line), reason)

    def greater_than(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated(">", self.setting.read(line), reason)

    def differs_from(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated("!=", self.setting.read(line), reason)


class Equation(Steps):
    """Equations or inequalities, each equivalent to the one before it."""

    def iff(self, line: Line, reason: str | Rule = "") -> Self:
        return self._stated("=", self.setting.read_relation(line), reason)

    def _sign(self, relation: str) -> str:
        if relation != "=":
            raise InputError("an inequality cannot turn an equation into an equivalent one")
        return IFF

    def _claims(self, relation: str, line: Expr, setting: Setting) -> list[tuple[Claim, str]]:
        old = self.lines[-1]
        assert isinstance(old, App) and isinstance(line, App)
        return [
            (setting.claim(line, given=old), ""),
            (setting.claim(old, given=line), " (and back)"),
        ]

    def _concluded(self) -> str:
        return f"{self.lines[0]}  {IFF}  {self.lines[-1]}"


def _composed(first: str, second: str) -> str:
    if "=" in (first, second):
        return second if first == "=" else first
    if first[0] == second[0] != "!":
        return min(first, second, key=len)  # one strict step makes the whole strict
    raise InputError(f"nothing follows from a chain that has '{first}' and then '{second}'")
