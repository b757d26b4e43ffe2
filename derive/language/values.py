"""The grammar of values."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from derive.errors import nearest
from derive.language.cursor import Cursor
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    ONE,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    joined,
    lift,
    operands,
)
from derive.language.functions import FUNCTIONS, SPELLINGS
from derive.language.tokens import Token

MAX_DIGITS = 4000
MAX_ORDER = 20

_CONSTANTS = {"pi": "pi", "E": "euler", "oo": "oo"}
_MOMENTS = {"E": 1, "Var": 1, "Cov": 2}
# What papers and other libraries say, where the nearest spelling would mislead.
_KNOWN_AS = {"sigma": "sigmoid", "expit": "sigmoid", "logistic": "sigmoid", "gammaln": "loggamma"}
_FORMS = sorted((BINDERS | DERIVATIVES | {"Piecewise"}) - {"forall"})


class ValueReader(Cursor):
    """One method for each level, from the loosest operator to the tightest."""

    def __init__(self, text: str, functions: Collection[str]) -> None:
        super().__init__(text)
        self.functions = functions

    def condition(self) -> Expr:
        """The condition of a `Piecewise` branch; `parser` has the grammar."""
        raise NotImplementedError

    def value(self) -> Expr:
        start, terms = self.next.start, [self.term()]
        while sign := self.accept("+", "-"):
            term = self.term()
            terms.append(term if sign.text == "+" else self.since(sign.start, -term))
        return terms[0] if len(terms) == 1 else self.since(start, joined("+", terms))

    def term(self) -> Expr:
        start, depth, factors = self.next.start, self.depth, [self.factor()]
        while sign := self.accept("*", "/", "@"):
            if sign.text == "*":
                factors.append(self.factor())
                continue
            self.descend()
            left = joined("*", factors)
            if len(factors) > 1:
                left = replace(left, span=(start, self.tokens[self.position - 2].end))
            factors = [self.since(start, app(sign.text, left, self.factor()))]
        self.depth = depth
        return factors[0] if len(factors) == 1 else self.since(start, joined("*", factors))

    def factor(self) -> Expr:
        start, depth = self.next.start, self.depth
        self.descend()
        if sign := self.accept("-", "+", "√"):
            result = self.factor()
            if sign.text != "+":
                result = self.since(start, app("neg" if sign.text == "-" else "sqrt", result))
        else:
            result = self.atom()
            while suffixed := self.suffix(result):
                self.descend()
                result = self.since(start, suffixed)
            if self.accept("**"):
                result = self.since(start, result ** self.factor())
        self.depth = depth
        return result

    def suffix(self, base: Expr) -> Expr | None:
        if self.accept(".T", "ᵀ"):
            return app("T", base)
        if self.accept("!"):
            return app("factorial", base)
        if self.next.kind == "raised":
            exponent = self.take().text[:MAX_DIGITS]
            return base ** (-lift(int(exponent[1:])) if exponent[0] == "-" else int(exponent))
        if self.accept("["):
            indices = self.several(self.value)
            self.expect("]")
            return app("index", *operands("index", base), *indices)
        return None

    def atom(self) -> Expr:
        start = self.next.start
        if self.next.kind == "number":
            return self.since(start, self.number())
        if self.next.kind == "name":
            return self.since(start, self.named())
        if self.accept("("):
            inner, _ = self.value(), self.expect(")")
            return inner
        if self.accept("|"):
            inner, _ = self.value(), self.expect("|")
            return self.since(start, app("Abs", inner))
        self.unexpected("a value")

    def number(self) -> Num:
        digits = self.next.text
        exponent = digits.lower().partition("e")[2] or "0"
        if len(digits) > MAX_DIGITS or abs(int(exponent)) > MAX_DIGITS:
            self.fail(f"this number is past the limit of {MAX_DIGITS:,} digits")
        return Num(Fraction(self.take().text), None if digits.isdigit() else digits)

    def variable(self) -> Var:
        if self.next.kind != "name":
            self.unexpected("a name")
        token = self.take()
        return Var(token.text, span=(token.start, token.end))

    def named(self) -> Expr:
        name, primes = self.take(), 0
        while self.accept("'"):
            primes += 1
        if name.text in _MOMENTS and not primes and self.accept("["):
            arguments, _ = self.arguments(name, _MOMENTS[name.text]), self.expect("]")
            return App(name.text, arguments)
        if not self.accept("("):
            if name.text in _CONSTANTS and not primes:
                return app(_CONSTANTS[name.text])
            return Var(name.text + "'" * primes)
        if name.text in self.functions:
            result = self.call(name, primes)
        elif primes and name.text in SPELLINGS:
            self.fail(f"write this derivative as diff({name.text}(x), x)", name.start)
        elif name.text in _FORMS:
            result = self.form(name)
        else:
            result = self.built_in(name)
        self.expect(")")
        return result

    def arguments(self, name: Token, arity: int | None) -> tuple[Expr, ...]:
        arguments = self.several(self.value)
        if len(arguments) != (arity or max(2, len(arguments))):
            wanted = {None: "two or more arguments", 1: "one argument", 2: "two arguments"}[arity]
            self.fail(f"{name.text} takes {wanted}", name.start)
        return tuple(arguments)

    def built_in(self, name: Token) -> Expr:
        if name.text not in SPELLINGS:
            self.fail(f"unknown function {name.text!r}{self.suggestion(name.text)}", name.start)
        head = SPELLINGS[name.text]
        if head == "log":
            result = app("log", self.value())
            return result / app("log", self.value()) if self.accept(",") else result
        return App(head, self.arguments(name, FUNCTIONS[head].arity if head in FUNCTIONS else 1))

    def suggestion(self, name: str) -> str:
        if name in _MOMENTS:
            return f"; write {name}[...] with square brackets"
        meant = _KNOWN_AS.get(name) or nearest(name, (*SPELLINGS, *_FORMS, *self.functions))
        if len(name) > 1 and meant:
            return f"; did you mean {meant!r}?"
        return f"; write a product as {name}*(...), or declare '{name}: R -> R'"

    def call(self, name: Token, primes: int) -> Expr:
        arguments, labels = [], []
        marks: list[str] = []
        while True:
            labelled = self.next.kind == "name" and self.tokens[self.position + 1].text == "="
            labels.append(self.take().text if labelled else "")
            self.position += labelled  # past the "="
            arguments.append(self.value())
            if not (mark := self.accept(",", "|", ";")):
                return Call(name.text, tuple(arguments), primes, tuple(marks), tuple(labels))
            marks.append(mark.text)

    def form(self, name: Token) -> Expr:
        """The arguments of a binder, a derivative or a `Piecewise`."""
        head = name.text
        if head == "Piecewise":
            pieces = self.several(self.piece)
            return App(head, tuple(part for piece in pieces for part in piece.children))
        result = self.value()
        self.expect(",")
        if head in {"Sum", "Product", "Integral"}:
            for limits in self.several(self.limits):
                self.descend()
                result = App(head, (result, *limits.children))
            return result
        if head == "diff":
            return self.derivative(result)
        result = app(head, result, self.variable())
        if head in {"Limit", "Subs"}:
            self.expect(",")
            return App(head, (*result.args, self.value()))
        return result

    def piece(self) -> Expr:
        _, value, _ = self.expect("("), self.value(), self.expect(",")
        condition, _ = self.condition(), self.expect(")")
        return app("piece", value, condition)

    def limits(self) -> Expr:
        if not self.accept("("):
            self.fail("expected a variable with its limits, such as (i, 1, n)")
        variable, _, low, _ = self.variable(), self.expect(","), self.value(), self.expect(",")
        high, _ = self.value(), self.expect(")")
        return app("limits", variable, low, high)

    def derivative(self, body: Expr) -> Expr:
        """Read the `x, 2, y` of `diff(f, x, 2, y)`."""
        for item in self.several(self.value):
            self.descend()
            match item, body:
                case Var() | App("index", (Var(), *_)), _:
                    body = app("diff", body, item, ONE)
                case Num(order), App("diff", (inner, target, Num(1))) if (
                    body.span is None and order.denominator == 1 and 1 <= order <= MAX_ORDER
                ):
                    body = app("diff", inner, target, item)
                case _:
                    wanted = f"a variable, an entry such as x[i], or an order up to {MAX_ORDER}"
                    self.fail(f"diff needs {wanted}", item.span[0] if item.span else None)
        return body
