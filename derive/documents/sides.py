"""Read every statement of a document, in the notation that the document as a whole sets up."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise, takewhile

from derive.documents.formulas import Formula
from derive.documents.statements import ARROWS, Statement, statements
from derive.errors import InputError
from derive.language.expression import Expr, Span, Var, walk
from derive.language.latex.conditions import membership
from derive.language.latex.drafts import unplaced, with_own_spans
from derive.language.latex.grammar import Reader
from derive.language.latex.groups import Tokens, read_tokens
from derive.language.latex.notation import Doubt, Notation, Noticed
from derive.language.latex.tokens import Token, spelled

EQUALS = ("=", ":=", "=:")
ORDERS = ("<", "<=", ">", ">=", "!=")

_USUAL_FUNCTIONS = frozenset({"f", "g", "P", "Pr", "O", "o", "O_cal", "Phi"})
_PI_VARIES = re.compile(r"1\s*-\s*\\pi\b|\\partial\s*\\pi\b|<\s*\\pi\s*<\s*1|\\pi\s*\\in\b")


@dataclass(frozen=True, eq=False)
class Side:
    """What stands between two relation signs."""

    tokens: Tokens
    text: str  # of the whole formula
    notation: Notation
    _read: dict[frozenset[Doubt], tuple[Expr, Expr]] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join(self.text[slice(*self.span)].split())

    @property
    def span(self) -> Span:
        return (self.tokens[0].start, self.tokens[-1].end) if self.tokens else (0, 0)

    def attempt(
        self, read: Callable[[Reader], Expr] | None = None, unusual: frozenset[Doubt] = frozenset()
    ) -> tuple[Expr | str, Noticed]:
        """The draft, or the reason why there is none."""
        noticed = Noticed()
        reader = Reader(self.tokens, self.text, replace(self.notation, unusual=unusual), noticed)
        try:
            return reader.within(self.tokens, read) if read else reader.value_of(
                self.tokens
            ), noticed
        except InputError as error:
            return error.message, noticed

    @cached_property
    def _usual(self) -> tuple[Expr | str, Noticed]:
        return self.attempt()

    @property
    def draft(self) -> Expr | None:
        return None if isinstance(self._usual[0], str) else self._usual[0]

    @property
    def problem(self) -> str:
        return self._usual[0] if isinstance(self._usual[0], str) else ""

    @property
    def noticed(self) -> Noticed:
        return self._usual[1]

    def read(self, unusual: frozenset[Doubt] = frozenset()) -> Expr:
        """The draft of a side that can be read, with some doubts settled the less usual way."""
        return self._drafts(unusual)[0]

    def bare(self, unusual: frozenset[Doubt] = frozenset()) -> Expr:
        """The same without its spans, for use in another formula."""
        return self._drafts(unusual)[1]

    def _drafts(self, unusual: frozenset[Doubt]) -> tuple[Expr, Expr]:
        if (key := unusual & self.noticed.doubts) not in self._read:
            other = self.attempt(unusual=key)[0] if key else None
            draft = other if isinstance(other, Expr) else self.draft
            assert draft is not None
            self._read[key] = with_own_spans(draft), unplaced(draft)
        return self._read[key]

    def zero(self) -> "Side":
        return Side(read_tokens("0"), "0", self.notation)

    def containing(self, member: Expr) -> Expr | None:
        """The condition that `member` is in this set."""
        found, _ = self.attempt(lambda reader: membership(reader, member))
        return found if isinstance(found, Expr) else None


@dataclass(frozen=True)
class Chain:
    """A statement whose sides can be asked for their drafts."""

    sides: tuple[Side, ...]
    signs: tuple[Token, ...]
    also: tuple[Side, ...]
    joint: str  # the signs and prose between it and the statement before

    @property
    def follows_arrow(self) -> bool:
        return any(arrow in self.joint for arrow in ARROWS)

    def first_run(self) -> list[Side]:
        """The sides that are said to equal the first one, and that one."""
        length = sum(1 for _ in takewhile(lambda sign: sign.text in EQUALS, self.signs))
        return list(self.sides[: length + 1])

    def equal_before(self, position: int) -> list[Side]:
        """The readable sides that are said to equal this one, nearest first."""
        links = takewhile(lambda k: self.signs[k].text in EQUALS, reversed(range(position)))
        return [self.sides[k] for k in islice(links, 8) if self.sides[k].draft is not None]

    @property
    def is_row(self) -> bool:
        return "\\\\" in self.joint


def read_chains(formulas: list[Formula]) -> Iterator[list[Chain] | InputError]:
    """For each formula its chains, or what is wrong with it."""
    cut = [_cut(formula) for formula in formulas]
    everything = [s for found in cut if isinstance(found, list) for s in found]
    uses = [_Uses.of(statement) for statement in everything]
    bare = frozenset().union(*(use.bare for use in uses))
    called = _USUAL_FUNCTIONS.union(*(use.called for use in uses))
    words = frozenset(word for statement in everything if (word := _acronym(statement)))
    variables = {"pi"} if any(_PI_VARIES.search(formula.text) for formula in formulas) else set()
    integrated, remaining = "x", iter(uses)
    for formula, found in zip(formulas, cut, strict=True):
        if isinstance(found, InputError):
            yield found
            continue
        chains = []
        for statement, use in zip(found, remaining, strict=False):
            integrated = use.integrated or integrated
            if [token.text for token in statement.sides[0]] == ["e"] and _is_defined(statement):
                variables.add("e")
            functions = use.before_brackets & called | use.before_brackets - bare
            own_words = frozenset(word for word in words if word in formula.text)
            notation = Notation(functions, use.bare, frozenset(variables), own_words, integrated)
            sides, also = (
                tuple(Side(tokens, formula.text, notation) for tokens in part)
                for part in (statement.sides, statement.also)
            )
            chains.append(Chain(sides, tuple(statement.signs), also, statement.joint))
        yield chains


def _cut(formula: Formula) -> list[Statement] | InputError:
    if not formula.is_closed:
        return InputError("this formula is never closed, or is too long")
    try:
        return statements(read_tokens(formula.text, formula.macros, formula.is_stripped))
    except InputError as error:
        return error


def _is_defined(statement: Statement) -> bool:
    """Tell `e = y - f(x)` from `e = \\sum_n 1/n!`."""
    value = Side(statement.sides[1], "", Notation(values=frozenset())).draft
    return (
        value is not None
        and any(isinstance(node, Var) for node in walk(value))
        and bool(value.names)
    )


def _acronym(statement: Statement) -> str | None:
    """The `RSS` of `RSS = ...` or the `KL` of `KL(p, q) = ...`."""
    *letters, last = statement.sides[0] or (None,)
    is_called = last is not None and last.kind == "group"
    word = "".join(t.text for t in (letters if is_called else statement.sides[0]) if not t.mark)
    whole = len(word) == len(statement.sides[0]) - is_called
    return (
        word if whole and re.fullmatch(r"[A-Z]{2,}" if is_called else r"[A-Z]{3,}", word) else None
    )


@dataclass(frozen=True)
class _Uses:
    """How a statement uses its names, judged from the tokens alone."""

    bare: frozenset[str]  # with no bracket after them
    called: frozenset[str]  # before a bracket that no product would need
    before_brackets: frozenset[str]
    integrated: str

    @staticmethod
    def of(statement: Statement) -> "_Uses":
        found = [use for side in statement.sides for use in _names(side)]
        brackets = [(name, bracket) for name, bracket in found if bracket]
        differentials = [
            after.text
            for side in statement.sides
            for token, after in pairwise(side)
            if token.text == "d" and after.kind == "name" and side[0] is not token
        ]
        return _Uses(
            frozenset(name for name, bracket in found if not bracket),
            frozenset(name for name, bracket in brackets if _is_argument(bracket.inner)),
            frozenset(name for name, _ in brackets),
            differentials[0] if differentials else "",
        )


def _names(tokens: Tokens) -> Iterator[tuple[str, Token | None]]:
    """Each name, with the bracket that follows it and its scripts."""
    for position, token in enumerate(tokens):
        script = tokens[position - 1].text if position else ""
        if script == "_" or (script == "^" and spelled(token.inner or (token,)) in ("T", "-T")):
            continue
        yield from _names(token.inner)
        if token.kind not in ("name", "text"):
            continue
        after = position + 1
        while after < len(tokens) and tokens[after].text in ("_", "^", "'"):
            after += 1 if tokens[after].text == "'" else 2
        bracket = tokens[after] if after < len(tokens) else token
        is_bracket = bracket.kind == "group" and bracket.text in "([" and script != "^"
        yield token.text.strip(), bracket if is_bracket else None


def _is_argument(tokens: Tokens) -> bool:
    texts = {token.text for token in tokens}
    single = (
        len(tokens) in (1, 3) and tokens[0].kind == "name" and texts & {"+", "-", "/", "*"} == set()
    )
    return bool(texts & {",", ";", r"\mid", "="}) or single
