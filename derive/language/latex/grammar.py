"""Read nested tokens into an expression, wholly or not at all.

The tree is a *draft*: it says what is written, before anything is known of shapes or indices.

- `*` keeps its order and may be a matrix product; `hadamard` is elementwise.
- Every subscript is an `index`, and a call may be of a name that nothing defines.
- A `Sum`, `Product` or `Integral` may have a set in place of its limits, or nothing.
- `E`, `Var` and `Cov` may end with the name of their distribution.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NoReturn, TypeVar

from derive.errors import InputError
from derive.language.cursor import MAX_DEPTH
from derive.language.expression import INFINITY, PI, App, Expr, Num, app, joined
from derive.language.latex import names, operators, vocabulary
from derive.language.latex.groups import Tokens
from derive.language.latex.notation import Doubt, Notation, Noticed
from derive.language.latex.tokens import Token, spelled
from derive.language.values import MAX_DIGITS

Read = TypeVar("Read")
BARS = ("|", r"\|")
TIMES = ("*", r"\times")


class Reader:
    """A cursor over the tokens of one group."""

    def __init__(self, tokens: Tokens, text: str, notation: Notation, noticed: Noticed) -> None:
        self.tokens, self.text, self.notation, self.noticed = tokens, text, notation, noticed
        self.position = self.depth = 0
        self.bars: tuple[str, ...] = ()  # those that are open
        self.integrals = 0  # how many wait for their differential
        self.factors: dict[tuple[int, tuple[str, ...], int], tuple[Expr, int]] = {}

    # Moving through the tokens

    def peek(self, ahead: int = 0) -> Token:
        if self.position + ahead < len(self.tokens):
            return self.tokens[self.position + ahead]
        end = self.tokens[-1].end if self.tokens else len(self.text)
        return Token("end", "", end, end)

    def take(self) -> Token:
        token = self.peek()
        if token.kind == "end":
            self.fail("something is missing here")
        self.position += 1
        return token

    def accept(self, *spellings: str) -> Token | None:
        token = self.peek()
        return self.take() if token.text in spellings and token.kind != "text" else None

    def fail(self, message: str, at: Token | None = None) -> NoReturn:
        raise InputError(message, self.text, (at or self.peek()).start)

    def refuse(self) -> NoReturn:
        token = self.peek()
        if token.kind == "environment":
            self.fail(f"the {token.text} environment is not read")
        if token.text in (*vocabulary.BRACKETS, *vocabulary.BRACKETS.values(), "{", "}"):
            self.fail(f"the bracket {token.text} has no partner")
        if token.kind == "command" and token.text not in vocabulary.RELATIONS:
            self.fail(f"{token.text} is not known")
        self.fail(f"{token.text} is not read here" if token.text else "something is missing here")

    def unusual(self, doubt: Doubt) -> bool:
        """Note that there are two readings, and say whether to take the less usual one."""
        self.noticed.doubts.add(doubt)
        return doubt in self.notation.unusual

    def since(self, first: Token, expr: Expr) -> Expr:
        return replace(expr, span=(first.start, self.tokens[self.position - 1].end))

    def within(self, tokens: Tokens, read: Callable[["Reader"], Read]) -> Read:
        """Read all of some other tokens."""
        inner = Reader(tokens, self.text, self.notation, self.noticed)
        inner.depth = self.depth
        result = read(inner)
        if inner.peek().kind != "end":
            inner.refuse()
        return result

    def value_of(self, tokens: Tokens) -> Expr:
        for position, token in enumerate(tokens):
            if token.text in (r"\over", r"\choose"):
                top, bottom = self.value_of(tokens[:position]), tokens[position + 1 :]
                head = "/" if token.text == r"\over" else "binomial"
                if head == "binomial" and "," in spelled(bottom):
                    return names.unread("multinomial", tokens)
                return app(head, top, self.within(bottom, Reader.value))
        return self.within(tokens, Reader.value)

    def argument(self) -> Tokens:
        """What a command or a script applies to: a braced group, or one token."""
        token = self.take()
        if token.text == r"\frac":
            return token, self.take(), self.take()
        return token.inner if token.kind == "group" and token.text == "{" else (token,)

    def scripts(self) -> tuple[Tokens, Tokens]:
        """The subscript and the superscript, in either order."""
        found: dict[str, Tokens] = {}
        while self.peek().text not in found and (sign := self.accept("_", "^")):
            found[sign.text] = self.argument()
        return found.get("_", ()), found.get("^", ())

    # Values, from the loosest operator to the tightest

    def value(self) -> Expr:
        first, terms = self.peek(), [self.signed()]
        while self.peek().text in ("+", "-"):
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else self.since(first, joined("+", terms))

    def signed(self, read: Callable[["Reader"], Expr] | None = None) -> Expr:
        first, negations = self.peek(), 0
        while sign := self.accept("+", "-"):
            negations += sign.text == "-"
        result = (read or Reader.term)(self)
        for _ in range(min(negations, 2 + negations % 2)):
            result = self.since(first, -result)
        return result

    def term(self) -> Expr:
        first, depth, factors = self.peek(), self.depth, [self.factor()]

        def product() -> Expr:
            return self.since(first, joined("*", factors)) if factors[1:] else factors[0]

        while True:
            if self.peek().text in ("/", r"\odot"):
                self.descend()
                left, sign = product(), self.take()
                right = self.divisor() if sign.text == "/" else self.factor()
                head = "/" if sign.text == "/" else "hadamard"
                factors = [self.since(first, app(head, left, right))]
            elif self.peek().text == r"\times" and self.peek(1).mark == "bold":
                self.fail("a cross product is not read")
            elif self.accept(*TIMES):
                factors.append(
                    self.refuse() if self.peek().text == "+" else self.signed(Reader.factor)
                )
            elif self.peek().text == "|" and self.peek(1).text in ("_", "^") and not self.bars:
                self.descend()
                left, _ = product(), self.take()
                factors = [self.since(first, operators.evaluated(self, left))]
            elif self.at_factor():
                factors.append(self.factor())
            else:
                self.depth = depth
                return product()

    def divisor(self) -> Expr:
        first, factors = self.peek(), [self.signed(Reader.factor)]
        while self.at_factor() and not self.unusual(Doubt.DIVISOR):
            factors.append(self.factor())
        return self.since(first, joined("*", factors)) if factors[1:] else factors[0]

    def at_factor(self) -> bool:
        token = self.peek()
        if token.text in BARS and token.kind != "text":
            return token.mark == "open" or (not token.mark and token.text not in self.bars)
        if token.kind == "sign":
            return token.text in operators.FORMS or token.text == r"\infty"
        if self.integrals and operators.at_differential(self):
            return False
        return token.kind != "end" and token.text not in vocabulary.RELATIONS | {r"\odot"}

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"nested deeper than the limit of {MAX_DEPTH} levels")

    def factor(self) -> Expr:
        """Remembered, since a sum reads ahead to find its end, and so does each sum within it."""
        if (state := (self.position, self.bars, self.integrals)) not in self.factors:
            self.factors[state] = self._factor(), self.position
        result, self.position = self.factors[state]
        return result

    def _factor(self) -> Expr:
        first, depth = self.peek(), self.depth
        self.descend()
        result = self.atom()
        if first.kind != "group" or first.text == "{" or not result.span:
            result = self.since(first, result)
        while (suffixed := self.suffix(result)) is not None:
            self.descend()
            result = self.since(first, suffixed)
        self.depth = depth
        return result

    def suffix(self, base: Expr) -> Expr | None:
        if self.accept("!"):
            return self.refuse() if self.peek().text == "!" else app("factorial", base)
        if self.accept(r"\%"):
            return base / 100
        if self.accept("'"):
            return operators.primed(self, base)
        if self.accept("^"):
            return self.raised(base, self.argument())
        if self.peek().text == "_":
            return names.subscripted(self, base)
        return None

    def raised(self, base: Expr, script: Tokens) -> Expr:
        match [token.text for token in script]:
            case [r"\top"]:
                return app("T", base)
            case ["T"] if self._transposes():
                return app("T", base)
            case ["-", "T" | r"\top" as sign] if sign != "T" or self._transposes():
                return app("T", base) ** -Num(Fraction(1))
            case [r"\circ"]:
                return base * PI / 180
            case ["'"]:
                return operators.primed(self, base)
        exponent = self.value_of(script)
        return app("exp", exponent) if base == App("euler") else base**exponent

    def _transposes(self) -> bool:
        return ("T" in (self.notation.values or ())) == self.unusual(Doubt.TRANSPOSE)

    def atom(self) -> Expr:
        token = self.peek()
        if token.kind == "digit" or (token.text == "." and self.peek(1).kind == "digit"):
            return self.number()
        if token.kind in ("name", "text"):
            return names.named(self)
        if token.kind == "group":
            return self.bracketed()
        if token.text in BARS and token.mark != "close":
            return self.between_bars()
        if self.accept(r"\infty"):
            return INFINITY
        if token.text in operators.FORMS:
            return operators.FORMS[token.text](self)
        if token.kind == "command" and token.text[1:] in vocabulary.FUNCTIONS:
            return names.function(self)
        self.refuse()

    def number(self) -> Expr:
        digits = ""
        while self.peek().kind == "digit" or (
            self.peek().text == "." and self.peek(1).kind == "digit" and "." not in digits
        ):
            digits += self.take().text
        if len(digits) > MAX_DIGITS:
            self.fail(f"this number is past the limit of {MAX_DIGITS:,} digits")
        number = Num(Fraction(digits), None if digits.isdigit() else digits)
        if number.digits and self.peek().text == r"\dots" and self.peek(1).kind == "end":
            self.take()  # more digits follow
        parts = (part for k in (1, 2) for part in self.peek(k).inner or (self.peek(k),))
        mixed = self.peek().text == r"\frac" and all(part.kind == "digit" for part in parts)
        return number + self.atom() if mixed and self.unusual(Doubt.MIXED) else number

    def bracketed(self) -> Expr:
        group = self.take()
        if group.text != "{" and group.mark != vocabulary.BRACKETS[group.text]:
            self.fail(f"{group.text} is closed by {group.mark}", group)
        if group.text == r"\langle":
            return names.angled(self, group)
        if not group.inner:
            self.fail("these brackets are empty", group)
        inner = self.value_of(group.inner)
        if group.text in (r"\lfloor", r"\lceil"):
            return app("floor" if group.text == r"\lfloor" else "ceiling", inner)
        if group.text == "[" and {self.peek().text, self.peek(2).text} == {"_", "^"}:
            return operators.evaluated(self, inner)
        return inner

    def between_bars(self) -> Expr:
        bar, outer = self.take(), self.bars
        self.bars = (*outer, bar.text)
        inner = self.value()
        self.bars = outer
        if not self.accept(bar.text):
            self.fail(f"the bar {bar.text} has no partner", bar)
        if bar.text == "|":
            return app("Abs", inner)
        below, above = self.scripts()
        if [token.text for token in below] not in ([], ["2"], ["F"]):
            self.fail("only the Euclidean and Frobenius norms are read", below[0])
        return self.raised(app("norm", inner), above) if above else app("norm", inner)
