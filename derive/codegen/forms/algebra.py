"""Read an expression into a sum, choosing at each step the way that suits one point."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, reduce

from flint import arb, fmpz

from derive.balls import evaluate
from derive.codegen.forms.rules import RULES, Rule, tree
from derive.codegen.forms.sizes import Sizes
from derive.codegen.forms.sums import (
    Atom,
    NoForm,
    Product,
    Rational,
    Sum,
    atom,
    common_factor,
    exponent_of,
    exponential,
    magnitude,
    number,
    opened,
    single,
    total,
    unbracketed,
)
from derive.language.expression import (
    App,
    Call,
    Expr,
    Num,
    Var,
    substitute,
    with_children,
)
from derive.language.meaning import condition, constant, definition_of

ONE = number(1)
X, H = Var("x"), Var("h")
LOG, LOG1P, EXPM1 = tree("log(x)"), tree("log1p(x)"), tree("expm1(x)")
_ROUNDED_ZERO = arb(2) ** -1000
_KEPT_WHOLE = {"sin", "cos", "asin", "acos", "atan", "erf", "erfc", "floor"}
_KEPT_WHOLE |= {"gamma", "loggamma", "polygamma"}


class Algebra:
    """Operations on sums that are exact wherever `facts` hold, as they do at the point."""

    def __init__(self, point: Mapping[str, arb], labels: frozenset[str]):
        self.sizes, self.labels = Sizes(point), labels
        self.facts: list[tuple[str, dict[str, Sum]]] = []  # conditions, with their x and h
        self._read: dict[Expr, Sum] = {}

    def settle(self, terms: Sum) -> Sum:
        """An equal sum that cancels less."""
        return terms

    def read(self, expr: Expr, values: Mapping[str, Sum] | None = None) -> Sum:
        """An expression as a sum; `values` stand for the variables of a rule."""
        if values is not None:
            return self._translate(expr, values)
        if expr not in self._read:
            self._read[expr] = self._translate(expr, None)
        return self._read[expr]

    def _translate(self, expr: Expr, values: Mapping[str, Sum] | None) -> Sum:
        match expr:
            case Num(value):
                return number(value)
            case Var(name) if values is not None:
                return values[name]
            case Var(name):
                return atom("label" if name in self.labels else "leaf", tree=expr)
            case App("pi"):
                return atom("leaf", tree=expr)
            case App("euler"):
                return exponential(ONE)
            case App("polygamma", (order, x)):
                call = App("polygamma", (Num(constant(order) or Fraction(0)), X))
                return self.call(call, self.read(x, values))
            case Call(name, (Num() as order, x)) if name.endswith("_tail"):
                return self.call(Call(name, (order, X)), self.read(x, values))
            case App(head) if head not in _ARITHMETIC and head not in _KEPT_WHOLE:
                definition = definition_of(expr)
                assert definition is not None
                return self.read(definition, values)
        parts = [self.read(child, values) for child in expr.children]
        if isinstance(expr, App) and expr.head in _ARITHMETIC:
            return _ARITHMETIC[expr.head](self, *parts)
        return self.call(with_children(expr, (X, H)[: len(parts)]), *parts)

    def add(self, *parts: Sum) -> Sum:
        return unbracketed(total(parts))

    def multiply(self, *parts: Sum) -> Sum:
        varying = [part for part in parts if not (part.is_constant and len(part) < 2)]
        result = reduce(Sum.__mul__, parts if len(varying) < 2 else map(self.bracket, parts))
        if len(result) == 1 and self.sizes.cancels(exponent := exponent_of(result.terms[0][0])):
            return result * exponential(-exponent) * self.exp(exponent)
        return result

    def divide(self, top: Sum, bottom: Sum) -> Sum:
        return self.multiply(top, self.power(bottom, -1))

    def bracket(self, terms: Sum) -> Sum:
        """A sum as a single term: what its terms share, times a positive group."""
        terms = self.settle(terms)
        if len(terms) < 2:
            return terms
        product, coefficient = self.sizes.ranked(terms)[0]
        factor = common_factor(terms) * exponential(exponent_of(product))
        if len({abs(c) for _, c in terms}) == 1:
            factor *= number(magnitude(coefficient))
        rest = terms * factor**-1
        if self.sizes.value(rest) < 0:
            factor, rest = -factor, -rest
        return factor * atom("group", rest)

    def positive_factors(self, term: Sum) -> tuple[Product, Rational]:
        """The factors and coefficient of a positive term, each of them made positive."""
        ((product, coefficient),) = term
        factors = []
        for part, power in product:
            base = single([(part, 1)])
            if self.sizes.atom(part) < 0:
                base, coefficient = -base, coefficient * (-1) ** int(power % 2)
                ((part, _),) = atom("group", base).terms[0][0]
            is_implied = power % 2 and sum(not _is_positive(a) for a, _ in product) == 1
            if not (_is_positive(part) or is_implied):
                self.facts.append(("x > 0", {"x": base}))
            factors.append((part, power))
        if coefficient < 0:
            raise NoForm("a root or a logarithm of a negative number")
        return tuple(factors), coefficient

    def power(self, base: Sum, power: Rational) -> Sum:
        return self.raise_term(self.bracket(base), power)

    def raise_term(self, base: Sum, power: Rational) -> Sum:
        if power.denominator == 1 and magnitude(power) < 1000:
            return base ** int(power)
        if not base and power > 0:
            return base
        if not base or magnitude(power) > 1000:
            raise NoForm("a division by zero, or a huge power")
        product, coefficient = self.positive_factors(base)
        roots = [atom("number", number(n), power=k * power) for n, k in _primes(coefficient)]
        return reduce(Sum.__mul__, roots, single((part, p * power) for part, p in product))

    def raised(self, base: Sum, exponent: Sum) -> Sum:
        if exponent.rational is not None:
            return self.power(base, exponent.rational)
        self.facts.append(("x > 0", {"x": self.bracket(base)}))
        return self.exp(opened(self.bracket(exponent) * self.log(base), highest=1))

    def exp(self, exponent: Sum) -> Sum:
        result, rest = ONE, []
        for product, coefficient in unbracketed(self.settle(exponent)):
            match product:
                case ((Atom(tree=call, args=(x,)), 1),) if call in (LOG, LOG1P):
                    result *= self.power(x if call == LOG else ONE + x, coefficient)
                case _:
                    rest.append((product, coefficient))
        return result * exponential(Sum(rest))

    def log(self, argument: Sum) -> Sum:
        if not (term := self.bracket(argument)):
            raise NoForm("a logarithm of zero")
        ((product, coefficient),) = term
        exponent = exponent_of(product)
        rest = single(((a, p) for a, p in product if a.kind != "exp"), coefficient)
        is_simple = sum(not a.is_constant for a, _ in rest.terms[0][0]) < 2
        if not term.is_constant and 0.5 < self.sizes.value(term) < 2:
            parts = exponent + self.logs(rest)
            rounds_a_sum = any(a.tree == LOG and len(a.args[0]) > 1 for t, _ in parts for a, _ in t)
            if is_simple and not rounds_a_sum and not self.sizes.cancels(parts):
                return parts
            return self.log1p(argument - ONE)
        if rest.is_constant or (is_simple and abs(coefficient) == 1):
            return exponent + self.logs(rest)
        return exponent + atom("call", rest, tree=LOG)

    def logs(self, term: Sum) -> Sum:
        """The logarithm of a term, factor by factor."""
        product, coefficient = self.positive_factors(term)
        parts = [atom("call", number(n), tree=LOG) * number(k) for n, k in _primes(coefficient)]
        for part, power in product:
            base = part.args[0] if part.kind in ("group", "number") else single([(part, 1)])
            if part.kind == "exp":
                logarithm = part.args[0]
            elif ((), 1) in base.terms and len(base) > 1 and self.sizes.value(base) > 0.1:
                rest = base - ONE
                logarithm = self.call(LOG1P, rest) if rest.is_constant else self.log1p(rest)
            else:
                logarithm = self.call(LOG, base)
            parts.append(logarithm * number(power))
        return total(parts)

    def log1p(self, x: Sum) -> Sum:
        x = self.settle(unbracketed(x))
        if x.is_constant or self.sizes.value(x) < -0.9:
            return self.log(ONE + x)
        return self.call(LOG1P, x)

    def expm1(self, x: Sum) -> Sum:
        return self.call(EXPM1, x) if abs(self.sizes.value(x)) < 2 else self.exp(x) - ONE

    def call(self, call: Expr, *args: Sum) -> Sum:
        args = tuple(self.settle(unbracketed(arg)) for arg in args)
        result = atom("call", *args, tree=call)
        ((function, _),) = result.terms[0][0]
        if function.is_constant:
            value = self.sizes.atom(function)
            if abs(value) < _ROUNDED_ZERO and not args[0].rational:  # such as sin(pi)
                return number(0)
            is_whole = args[0].rational is not None and value.is_integer() and abs(value) < 2**50
            return number(int(value.unique_fmpz())) if is_whole else result
        # Beside a zero of the function, rounding a sum before the call would lose too much.
        is_near_zero = abs(self.sizes.atom(function)) < 0.1 and any(
            Sum([t]).is_constant for t in args[0]
        )
        is_near_zero &= call not in (LOG, LOG1P, EXPM1)
        rules = (r for r in rules_for(call) if r.always or (is_near_zero and r.splits))
        applied = (self.apply(rule, args[0]) for rule in rules)
        return next((new for new in applied if new is not None), result)

    def apply(self, rule: Rule, argument: Sum) -> Sum | None:
        """The right side of a rule at this argument, if the rule suits the point."""
        values = {"x": argument}
        if rule.splits:
            if len(argument) < 2:
                return None
            values = dict(zip("xh", self.split(argument), strict=True))
        point = {name: self.sizes.value(value) for name, value in values.items()}
        try:
            if not evaluate(condition(f"({rule.useful}) and {rule.valid}"), point):
                return None
        except ArithmeticError:
            return None
        if rule.valid != "True":
            self.facts.append((rule.valid, values))
        return self.read(tree(rule.right), values)

    def split(self, terms: Sum) -> tuple[Sum, Sum]:
        """The larger terms and the smaller ones, parted at the widest gap between their sizes."""
        ranked = self.sizes.ranked(terms)
        sizes = [abs(self.sizes.term(term)) for term in ranked]
        gap = min(range(1, len(ranked)), key=lambda k: (sizes[k] / sizes[k - 1]).mid())
        return Sum(ranked[:gap]), Sum(ranked[gap:])


_ARITHMETIC: dict[str, Callable[..., Sum]] = {
    "+": Algebra.add,
    "*": Algebra.multiply,
    "/": Algebra.divide,
    "neg": lambda _, x: -x,
    "**": Algebra.raised,
    "exp": Algebra.exp,
    "log": Algebra.log,
    "log1p": Algebra.log1p,
    "expm1": Algebra.expm1,
}


@cache
def rules_for(call: Expr) -> list[Rule]:
    return [rule for rule in RULES if tree(rule.left) in (call, substitute(call, {"x": X + H}))]


def _is_positive(part: Atom) -> bool:
    if part.kind == "group":
        terms = part.args[0]
        return all(c > 0 and all(p % 2 == 0 or _is_positive(a) for a, p in t) for t, c in terms)
    return part.kind == "exp" or part.is_constant


def _primes(value: Rational) -> list[tuple[int, int]]:
    """A positive number as powers of whole numbers, which are primes if that is quick."""
    parts = ((value.numerator, 1), (value.denominator, -1))
    factors = ((fmpz(n).factor() if n < 2**50 else [(n, 1)], sign) for n, sign in parts)
    return [(int(prime), sign * int(k)) for found, sign in factors for prime, k in found]
