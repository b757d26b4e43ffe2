"""Read claim text into expressions, by recursive descent. Nothing is ever evaluated."""

from collections.abc import Callable, Collection
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction
from typing import NoReturn

from derive.errors import InputError
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    INTEGERS,
    ONE,
    RELATIONS,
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
from derive.language.tokens import Token, tokenize

MAX_DEPTH = 60
MAX_DIGITS = 4000
MAX_ORDER = 20

_CONSTANTS = {"pi": "pi", "E": "euler", "oo": "oo"}
_MOMENTS = {"E": 1, "Var": 1, "Cov": 2}
_FORMS = sorted((BINDERS | DERIVATIVES | {"Piecewise"}) - {"forall"})
_NAMED_RELATIONS = {"Eq": "=", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
_NAMED_CONNECTIVES = {"And": "and", "Or": "or", "Not": "not"}


def parse_expression(text: str, functions: Collection[str] = ()) -> Expr:
    """Read a value. `functions` names the defined and the arbitrary functions."""
    parser = _Parser(text, functions)
    return parser.whole(parser.value)


def parse_relation(text: str, functions: Collection[str] = ()) -> App:
    """Read `LHS = RHS`, or another single relation."""
    parser = _Parser(text, functions)
    left = parser.value()
    sign = parser.accept(*RELATIONS) or parser.unexpected("a relation such as '=' or '<='")
    right = parser.value()
    if parser.next.text in RELATIONS:
        parser.fail("a claim has one relation; make each link of a chain a claim of its own")
    parser.finish()
    return App(sign.text, (left, right), span=(0, len(text)))


def parse_conditions(text: str, functions: Collection[str] = ()) -> tuple[Expr, ...]:
    """Read conditions and declarations, separated by commas."""
    parser = _Parser(text, functions)
    listed = parser.whole(lambda: joined("and", parser.several(parser.declaration)))
    return tuple(part for condition in operands("and", listed) for part in _conjuncts(condition))


def _conjuncts(condition: Expr) -> list[Expr]:
    parts = operands("and", condition)
    return [condition] if len(parts) == 1 else [leaf for p in parts for leaf in _conjuncts(p)]


class _Parser:
    def __init__(self, text: str, functions: Collection[str]) -> None:
        self.text, self.functions = text, functions
        self.tokens, self.position, self.depth = tokenize(text), 0, 0

    # Moving through the tokens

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

    # Conditions

    def declaration(self) -> Expr:
        """A condition, or a statement about one name or several: `a, b > 0`, `X, Y random`."""
        mark, names = self.position, []
        while self.next.kind == "name":
            names.append(self.variable())
            if not self.accept(","):
                break
        if names and self.accept("random"):
            return joined("and", (app("random", name) for name in names))
        if names and self.accept("independent"):
            self.expect("of")
            other = self.variable()
            return joined("and", (app("independent", name, other) for name in names))
        if names and self.accept(":"):
            for spelling in ("R", "->", "R"):
                self.expect(spelling)
            return joined("and", (app("function", name) for name in names))
        if len(names) > 1 and self.next.text in {*RELATIONS, "in"}:
            rest, conditions = self.position, []
            for name in names:
                self.position = rest
                conditions.append(self.comparison_of(name))
            return joined("and", conditions)
        self.position = mark
        return self.condition()

    def condition(self) -> Expr:
        def conjunction() -> Expr:
            return joined("and", self.several(self.comparison, "and"))

        return joined("or", self.several(conjunction, "or", "|"))

    def comparison(self) -> Expr:
        self.descend()
        name, start = self.next.text, self.next.start
        if self.accept("not"):
            result: Expr = app("not", self.comparison())
        elif self.accept("True", "true", "otherwise"):
            result = app("true")
        elif name in _NAMED_RELATIONS | _NAMED_CONNECTIVES and self.brackets_follow(1):
            result = self.named_condition()
        elif self.holds_condition():
            self.take()
            result = self.condition()
            self.expect(")")
        else:
            result = self.comparison_of(self.value())
        self.descend(-1)
        return self.since(start, result)

    def brackets_follow(self, offset: int) -> bool:
        return self.tokens[self.position + offset].text == "("

    def holds_condition(self) -> bool:
        """Tell `(a < b) or ...` from `(a + b) < ...` by what follows the closing bracket."""
        if not self.brackets_follow(0):
            return False
        depth = 0
        for index in range(self.position, len(self.tokens) - 1):
            depth += {"(": 1, ")": -1}.get(self.tokens[index].text, 0)
            if depth == 0:
                return self.tokens[index + 1].text in {"and", "or", "|", ")", ",", ""}
        return False

    def named_condition(self) -> Expr:
        name = self.take()
        self.expect("(")
        if name.text in _NAMED_RELATIONS:
            result: Expr = App(_NAMED_RELATIONS[name.text], self.arguments(name, 2))
        elif name.text == "Not":
            result = app("not", self.condition())
        else:
            result = joined(_NAMED_CONNECTIVES[name.text], self.several(self.condition))
        self.expect(")")
        return result

    def comparison_of(self, left: Expr) -> Expr:
        if self.accept("not"):
            self.expect("in")
            return app("not", self.membership(left))
        if self.accept("in"):
            return self.membership(left)
        links = []
        while sign := self.accept(*RELATIONS):
            links.append(app(sign.text, left, left := self.value()))
        return joined("and", links) if links else self.unexpected("a relation such as '>' or 'in'")

    def membership(self, member: Expr) -> Expr:
        if self.accept("{"):
            values = self.several(self.value)
            self.expect("}")
            return app("in", member, app("set", *values))
        if opening := self.accept("(", "["):
            low, _, high = self.value(), self.expect(","), self.value()
            closing = self.accept(")") or self.expect("]")
            ends = [(opening, low, member), (closing, member, high)]
            return joined("and", (
                app("<" if bracket.text in "()" else "<=", small, large)
                for bracket, small, large in ends
                if "oo" not in small.heads | large.heads
            ))  # fmt: skip
        if self.accept("Z"):
            return app("in", member, INTEGERS)
        if self.accept("R"):
            return app("in", member, app("R", *(self.dimensions() if self.accept("**") else ())))
        if kind := self.accept("Sym", "SPD"):
            self.expect("(")
            size, _ = self.value(), self.expect(")")
            return app("in", member, app(kind.text, size))
        self.fail("expected a set: {0, 1}, (0, 1], Z, R, R^d, R^(n,d), Sym(d) or SPD(d)")

    def dimensions(self) -> list[Expr]:
        if not (opening := self.accept("(", "{")):
            return [self.variable() if self.next.kind == "name" else self.atom()]
        sizes = self.several(self.atom, ",", "*", "x")
        self.expect(")" if opening.text == "(" else "}")
        return sizes

    # Values, from the loosest operator to the tightest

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
        known = {known.lower(): known for known in (*SPELLINGS, *_FORMS, *self.functions)}
        if len(name) > 1 and (nearest := get_close_matches(name.lower(), known, n=1)):
            return f"; did you mean {known[nearest[0]]!r}?"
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
