"""Read an expression into its normal form, and a condition into a formula."""

from collections.abc import Iterable

from derive.language.expression import (
    BINDERS,
    RELATIONS,
    TRUE,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    joined,
    negation,
    substitute,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import definition_of
from derive.language.shapes import shape_of
from derive.prover.algebra import angles, exponentials, facts, special, sums
from derive.prover.algebra.field import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    SIGNS,
    Application,
    Atom,
    Field,
    Formula,
    Junction,
    Signs,
    Split,
    Test,
    opposite,
)
from derive.prover.algebra.ratios import Ratio, Stuck, product
from derive.prover.algebra.signs import plain_signs, plainly
from derive.prover.algebra.solver import holds
from derive.prover.algebra.trees import tree
from derive.prover.definedness import requirements
from derive.prover.derivatives import differentiate
from derive.prover.smoothness import smoothness


def read(field: Field, expr: Expr) -> Ratio:
    key = (expr, field.may_split)
    if key not in field.forms:
        field.solver.spend(1)
        field.forms[key] = _form(field, expr)
    return field.reduce(field.forms[key])


def _form(field: Field, expr: Expr) -> Ratio:
    match expr:
        case Num(value):
            return Ratio.of(value)
        case Var(name):
            if name in field.domain.shapes:
                raise Stuck("an array")
            return _unknown(field, expr, (), name in field.domain.integers)
        case App("+", terms):
            return Ratio.sum(read(field, term) for term in terms)
        case App("*", factors):
            return product(read(field, factor) for factor in factors)
        case App("neg", (inner,)):
            return -read(field, inner)
        case App("/", (top, bottom)):
            return read(field, top) / read(field, bottom)
        case App("**", (base, exponent)):
            return power(field, read(field, base), read(field, exponent))
        case App("pi"):
            return exponentials.pi(field)
        case App("euler"):
            return exponentials.exponential(field, Ratio.of(1))
        case App("oo"):
            raise Stuck("infinity is not a number")
        case App("index", (Var(name), *indices)) if not shape_of(expr, field.domain.shapes):
            return _entry(field, name, [read(field, index) for index in indices])
        case App("Piecewise"):
            return _piecewise(field, expr)
        case App("Sum" | "Product", (_, _, low, high)) if "oo" not in low.heads | high.heads:
            closed = sums.read_iterated(field, expr)
            return opaque(field, expr) if closed is None else closed
        case App(head) if head in FUNCTIONS:
            return _function(field, expr)
        case App("diff", (body, target, Num(order))) if not smoothness(body, target.names):
            for _ in range(int(order)):
                body = differentiate(body, target)
            return opaque(field, expr) if "diff" in body.heads else read(field, body)
        case Call(name, (argument,), primes):
            return _arbitrary(field, name, primes, read(field, argument))
    if shape_of(expr, field.domain.shapes):
        raise Stuck("an array")
    return opaque(field, expr)


def _arbitrary(field: Field, name: str, primes: int, argument: Ratio) -> Ratio:
    written = Call(name, (tree(field, argument),), primes)
    value = field.atom((name, primes, argument), lambda: Atom("opaque", written, (argument,)))
    field.applications[Application(f"{name} {primes}", argument, value)] = None
    return value


def opaque(field: Field, expr: Expr, signs: Signs = ANY) -> Ratio:
    """An atom that is equal only to itself."""
    return field.atom(_without_bound_names(expr), lambda: Atom("opaque", expr, signs=signs))


def _without_bound_names(expr: Expr, depth: int = 0) -> Expr:
    if not expr.heads & BINDERS:
        return expr
    if isinstance(expr, App) and expr.head in BINDERS and isinstance(expr.args[1], Var):
        (body, variable, *limits), level = expr.args, Var(f"§{depth}")
        expr = App(
            expr.head, (substitute(body, dict.fromkeys(variable.names, level)), level, *limits)
        )
    return with_children(expr, (_without_bound_names(child, depth + 1) for child in expr.children))


def _unknown(field: Field, written: Expr, indices: Iterable[Ratio], integer: bool) -> Ratio:
    """A variable or an entry: its value if it has one, or else an atom."""
    if written in field.hints.values:
        return read(field, field.hints.values[written])
    if field.may_split and (labels := field.memory.get(("labels", written))):
        cases = [app("=", written, label) for label in labels]
        if not any(case in field.domain.conditions for case in cases):
            raise Split(*cases)
    integer |= written in field.hints.integers
    return field.atom(written, lambda: Atom("unknown", written, tuple(indices), integer=integer))


def _entry(field: Field, name: str, indices: list[Ratio]) -> Ratio:
    if name in field.domain.symmetric:
        indices.sort(key=repr)
    written = app("index", Var(name), *(tree(field, index) for index in indices))
    if written not in field.numbers:
        integer = facts.has_integer_entries(field, name) or written in field.hints.integers
        field.atom(written, lambda: Atom("unknown", written, tuple(indices), integer=integer))
        facts.apply_laws(field, written)
    if (defined := facts.formula_for(field, written)) is not None:
        return read(field, defined)
    return _unknown(field, written, indices, False)


def _function(field: Field, call: App) -> Ratio:
    if call.head in {"Max", "Min"} and not field.may_split:
        # Without cases, the absolute value is the one atom for all of these.
        best, *others = (read(field, argument) for argument in call.args)
        for other in others:
            spread = exponentials.absolute(field, field.reduce(best - other))
            best = (best + other + (spread if call.head == "Max" else -spread)) / 2
        return best
    if call.head not in _PRIMITIVES:
        definition = definition_of(call)
        assert definition is not None
        return read(field, definition)
    *leading, x = (read(field, argument) for argument in call.args)
    if call.head not in {"log", "Abs"}:  # those two go factor by factor
        x = exponentials.rationalized(field, x)
    match call.head:
        case "exp":
            return exponentials.exponential(field, x)
        case "log":
            return exponentials.logarithm(field, x)
        case "Abs":
            return exponentials.absolute(field, x)
        case "cos" | "sin":
            return angles.turn(field, x)[call.head == "sin"]
        case "erf" | "atan" | "asin":
            return special.odd_function(field, call.head, x)
        case "floor":
            return special.floor_of(field, x)
        case "gamma":
            return special.gamma(field, x)
        case "polygamma" if (order := leading[0].constant) is not None and order in range(20):
            return special.polygamma(field, int(order), x)
    return opaque(field, with_children(call, (tree(field, part) for part in (*leading, x))))


_PRIMITIVES = {"Abs"} | {name for name, entry in FUNCTIONS.items() if entry.definition is None}


def power(field: Field, base: Ratio, exponent: Ratio) -> Ratio:
    if exponent.constant is not None:
        return exponentials.rational_power(field, base, exponent.constant)
    written = tree(field, base) ** tree(field, exponent)
    is_zero = _settled(field, Test(base, NIL), app("=", written.children[0], 0))
    if is_zero:
        return indicator(field, exponent)
    negative = None
    if is_zero is not None:
        negative = _settled(field, Test(base, NEGATIVE), app("<", written.children[0], 0))
    if negative is None:
        signs = plain_signs(field, base)
        return opaque(field, written, NONNEGATIVE if signs <= NONNEGATIVE else ANY)
    size = -base if negative else base
    growth = exponentials.exponential(field, exponent * exponentials.logarithm(field, size))
    if not negative:
        return growth
    return growth * angles.turn(field, exponent * exponentials.pi(field))[0]  # a whole exponent


def indicator(field: Field, value: Ratio) -> Ratio:
    """1 where the value is zero, and 0 elsewhere."""
    value = value.numerator / (value.leading or 1)
    written = tree(field, value)
    if (is_zero := _settled(field, Test(value, NIL), app("=", written, 0))) is not None:
        return Ratio.of(int(is_zero))
    made = Atom("delta", app("KroneckerDelta", written, 0), (value,), NONNEGATIVE, integer=True)
    delta = field.atom(("delta", value), lambda: made)
    field.relate(delta**2 - delta)
    field.facts[_either(Test(delta, NIL), Test(value, NIL))] = None
    field.facts[_either(Test(delta, POSITIVE), Test(value, NONZERO))] = None
    return delta


def _either(*parts: Formula) -> Formula:
    return Junction("or", parts)


def _piecewise(field: Field, expr: App) -> Ratio:
    value, condition, *rest = expr.args
    chosen = decide(field, condition)
    if chosen:
        return read(field, value)
    if chosen is False and not rest:
        raise Stuck("no branch applies")
    others = rest[0] if rest[1:] == [TRUE] else App("Piecewise", tuple(rest))
    if chosen is False:
        return read(field, others)
    if isinstance(condition, App) and condition.head in {"=", "!="} and rest:
        equal, unequal = (value, others) if condition.head == "=" else (others, value)
        if _are_defined(field, equal, unequal):
            delta = indicator(field, read(field, condition.args[0] - condition.args[1]))
            return delta * read(field, equal - unequal) + read(field, unequal)
    return opaque(field, expr)


def _are_defined(field: Field, *branches: Expr) -> bool:
    needed = joined("and", requirements(joined("+", branches), field.domain))
    with field.splitting(False):
        try:
            return not needed.heads & {"forall", "exists"} and holds(field, formula(field, needed))
        except Stuck:
            return False


def formula(field: Field, condition: Expr) -> Formula:
    match condition:
        case App(head, (left, right)) if head in RELATIONS:
            return Test(field.reduce(read(field, left) - read(field, right)), SIGNS[head])
        case App("and", (first, *rest)):
            return Junction("and", (formula(field, first), *(_guarded(field, p) for p in rest)))
        case App("or", parts):
            return Junction("or", tuple(formula(field, part) for part in parts))
        case App("not", (App("and" | "or") as inner,)):
            return formula(field, negation(inner))
        case App("true") | App("in", (_, App("R", ()))):
            return Junction("and", ())
        case App("not", (inner,)):
            return opposite(formula(field, inner))
        case App("given", (guard, inner)):
            return _either(formula(field, negation(guard)), formula(field, inner))
        case App("in", (member, App("set", values))):
            return _either(*(formula(field, app("=", member, value)) for value in values))
        case App("in", (member, App("Z"))):
            return formula(field, app("=", member, app("floor", member)))
    raise Stuck(f"the condition {condition}")


def _guarded(field: Field, part: Expr) -> Formula:
    """Cases on a part that may be undefined would lose the points where its guard is false."""
    with field.splitting(field.may_split and _are_defined(field, part)):
        return formula(field, part)


def decide(field: Field, condition: Expr) -> bool | None:
    """Settle a condition from left to right, asking for cases where that is allowed."""
    if isinstance(condition, App) and condition.head in {"and", "or"}:
        decisive = condition.head == "or"
        for part in condition.args:
            if (outcome := decide(field, part)) is None or outcome is decisive:
                return outcome
        return not decisive
    return _settled(field, formula(field, condition), condition)


def _settled(field: Field, test: Formula, written: Expr) -> bool | None:
    if isinstance(outcome := plainly(field, test), bool):
        return outcome
    if written in field.domain.conditions or holds(field, test):
        return True
    if negation(written) in field.domain.conditions or holds(field, opposite(test)):
        return False
    if not field.is_generic(written.names):
        if field.may_split:
            raise Split(written, negation(written))
        field.undecided.append(Split(written, negation(written)))
    return None
