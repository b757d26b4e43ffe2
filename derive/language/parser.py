"""Read claim text into expressions, by recursive descent. Nothing is ever evaluated."""

from collections.abc import Collection

from derive.language.expression import (
    INTEGERS,
    RELATIONS,
    App,
    Expr,
    app,
    joined,
    operands,
)
from derive.language.values import ValueReader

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


class _Parser(ValueReader):
    """Adds the grammar of conditions to that of values."""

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
