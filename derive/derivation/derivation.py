"""A derivation: prose, conditions, definitions and chains, in reading order."""

from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from inspect import cleandoc
from pathlib import Path
from typing import TypeVar

from derive.derivation.chain import Chain, Equation, Steps
from derive.derivation.export import Loss, exported
from derive.derivation.setting import Line, Setting, Where, text_of
from derive.derivation.statements import Conditions, Kind, Prose, Statement, caller
from derive.errors import InputError
from derive.language.expression import app, joined
from derive.language.tokens import plain_name
from derive.verify import TIME_LIMIT, Step

Part = Prose | Conditions | Statement | Steps | Loss
Named = TypeVar("Named", Statement, Chain, Equation)

# The derivations that a file makes while it is being loaded, so that none goes unchecked.
made: ContextVar[list[Derivation]] = ContextVar("made")


class Derivation:
    """One topic. In prose and reasons, claim text between backticks is typeset as mathematics."""

    def __init__(self, title: str, prose: str = "") -> None:
        self.title, self.place = str(title), caller()
        self.name = Path(self.file).stem
        self.parts: list[Part] = []
        self.symbols: dict[str, str] = {}
        self.losses: dict[str, Loss] = {}
        self.results: dict[str, Statement | Steps] = {}
        self.setting = Setting(results=self.results)
        self.text(prose)
        made.get([]).append(self)

    @property
    def file(self) -> str:
        return self.place.file

    def text(self, prose: str) -> None:
        """Add prose. An empty line starts a new paragraph."""
        if prose.strip():
            self.parts.append(Prose(cleandoc(prose)))

    def symbol(self, name: str, latex: str) -> None:
        r"""Typeset a variable or a defined function in its own way: `symbol("ell", r"\ell")`."""
        self.symbols[plain_name(name)] = latex

    def where(self, *conditions: Where) -> None:
        """State conditions that hold from here on."""
        read = tuple(c for text in conditions for c in self.setting.read_conditions(text))
        setting = self.setting.assuming(*read)
        _ = setting.domain  # so that a mistake is reported now
        self.setting = setting
        self.parts.append(Conditions(read))

    def define(self, definition: Line, reason: str = "") -> None:
        """Define a name, an entry or a function: `J = ...`, `p[k] = ...`, `P(y | x) = ...`."""
        self.setting = self.setting.defining(definition)
        new = self.setting.definitions[-1]
        written = app("=", new.left, new.body)
        self.parts.append(Statement("definition", str(written), reason, caller(), written))

    def assume(self, condition: Where, reason: str = "", *, name: str = "") -> Statement:
        """Take a condition as given from here on. Results that use it say so."""
        read = self.setting.read_conditions(condition)
        setting, written = self.setting.assuming(*read), joined("and", read)
        assumption = Statement(
            "assumption", str(written), reason, caller(), written, read, name,
            surroundings=setting.domain,
        )  # fmt: skip
        self.setting = replace(setting, assumptions=(*setting.assumptions, assumption))
        return self._added(assumption)

    def law(self, claim: Line, source: str = "", *, name: str = "", where: Where = ()) -> Statement:
        """State a result from elsewhere, to cite without proof. It is still tested."""
        return self._added(self._claimed("law", claim, source, name, where))

    def slip(self, claim: Line, reason: str = "", *, where: Where = ()) -> None:
        """State a known mistake. The derivation is clean only if it is refuted."""
        self._added(self._claimed("slip", claim, reason, "", where))

    def chain(self, start: Line, *, name: str = "", where: Where = ()) -> Chain:
        """Start a chain at an expression."""
        setting = self._local(where)
        return self._added(Chain(setting.read(start), name, setting))

    def equation(self, start: Line, *, name: str = "", where: Where = ()) -> Equation:
        """Start at an equation or an inequality, to turn it into equivalent ones."""
        setting = self._local(where)
        return self._added(Equation(setting.read_relation(start), name, setting))

    def export(
        self,
        call: str,
        *,
        name: str,
        where: Where = (),
        parameters: Mapping[str, float] | None = None,
        mean: Line = None,
        likelihood: bool = False,
        dispersion: bool = False,
    ) -> None:
        """Offer a defined function of a label and a score, such as `L(y, f)`, as a loss.

        `parameters` gives the defaults of its other variables, and `mean` the prediction as a
        function of the score. `likelihood` says that it is a negative log-likelihood, and
        `dispersion` that it is one only after division by an unknown scale.
        """
        if not name.isidentifier() or name in self.losses:
            raise InputError(f"a loss needs a Python name of its own, not {name!r}")
        loss = exported(self, name, call, self._local(where), parameters or {}, mean)
        self.losses[name] = replace(loss, likelihood=likelihood, dispersion=dispersion)
        self.parts.append(self.losses[name])

    @property
    def statements(self) -> list[Statement]:
        """One for each line of the report."""
        groups = (
            (part,) if isinstance(part, Statement) else part.statements
            for part in self.parts
            if isinstance(part, Statement | Steps | Loss)
        )
        return [statement for group in groups for statement in group]

    def verify(self, time_limit: float = TIME_LIMIT) -> list[Step]:
        """Check every statement. The derivation is sound if each step's `clean` is true."""
        from derive.derivation.checking import check

        return list(check([self], time_limit))

    def __repr__(self) -> str:
        return f"<Derivation {self.title!r}>"

    def _repr_markdown_(self) -> str:
        from derive.render.notebook import derivation_markdown

        return derivation_markdown(self)

    def _local(self, where: Where) -> Setting:
        return self.setting.assuming(*self.setting.read_conditions(where))

    def _claimed(self, kind: Kind, line: Line, reason: str, name: str, where: Where) -> Statement:
        setting, text = self._local(where), text_of(line)
        written = setting.read_relation(text)
        setting = setting.after(written)
        claim = setting.claim(written, text=text)
        conditions = setting.bearing_on([written], setting.stated.conditions)
        return Statement(
            kind,
            claim,
            reason,
            caller(),
            written,
            conditions,
            name,
            setting,
            surroundings=setting.domain,
        )

    def _added(self, part: Named) -> Named:
        if part.name in self.results:
            raise InputError(f"{part.name!r} already names {self.results[part.name].place}")
        if part.name:
            self.results[part.name] = part
        self.parts.append(part)
        return part
