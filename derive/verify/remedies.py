"""Simple conditions that the author of a refuted claim may have had in mind."""

from collections.abc import Iterator
from itertools import combinations, islice

from derive.language.claim import Claim, sequences
from derive.language.domain import Domain, is_declaration
from derive.language.expression import INTEGERS, ZERO, App, Expr, Var, app, transform, walk
from derive.language.meaning import condition
from derive.numeric import Counterexample, screen
from derive.verify.probing import failures

MAX_SCREENED = 12

# Each list runs from the widest condition to the narrowest.
_SIGNS = ("!=", ">=", ">", "<=", "<")
_RANGES = ("-1 <= x <= 1", "0 <= x <= 1", "0 < x < 1", "x >= 1", "x > 1", "x <= 1")
_ANGLES = ("-pi/2 <= x <= pi/2", "-pi/2 < x < pi/2", "0 <= x <= pi")
_LABELS = ("x in {0, 1}", "x in {-1, 1}")


def remedies(claim: Claim, counterexample: Counterexample) -> Iterator[Expr]:
    """Conditions under which the claim seems to hold. They are not yet proved to suffice."""
    probes = failures(claim, counterexample, tries=12)
    domain = claim.explicit.domain
    candidates = (
        c for c in dict.fromkeys(_candidates(claim.explicit)) if c not in domain.conditions
    )
    excluding = (c for c in candidates if is_declaration(c) or not any(p.meets(c) for p in probes))
    for candidate in islice(excluding, MAX_SCREENED if probes else 0):
        # With only its boundary left of the domain, a claim holds by accident.
        if all(screen(claim.assuming(c)) for c in dict.fromkeys((_interior(candidate), candidate))):
            yield candidate


def _interior(candidate: Expr) -> Expr:
    def strict(node: Expr) -> Expr:
        match node:
            case App("<=" | ">=" as sign, sides):
                return App(sign[0], sides)
        return node

    return transform(candidate, strict)


def _candidates(claim: Claim) -> Iterator[Expr]:
    statement, domain = claim.statement, claim.domain
    indexed = sequences(statement, domain)
    names = statement.names - domain.shapes.keys() - domain.random - indexed.keys()
    names -= {name for name, values in domain.finite_sets.items() if len(values) < 3}
    scalars = [Var(name) for name in sorted(names)][:8]
    angles = _ANGLES if statement.heads & {"asin", "acos", "atan", "sin", "cos"} else ()
    for x, y in _compared(statement):
        if frozenset() < x.names | y.names <= names and x.size + y.size <= 9:
            x, y = (x, y) if x.names else (y, x)
            yield from (app(sign, x, y) for sign in _SIGNS)
    yield from (app(sign, x, 0) for sign in _SIGNS for x in scalars)
    yield from (app(sign, x, y) for x, y in combinations(scalars[:4], 2) for sign in _SIGNS)
    reals = [x for x in scalars if x.name not in domain.integers]
    yield from (condition(text, x=x) for text in angles + _RANGES for x in reals)
    free = [x for x in scalars if not any(x.name in c.names for c in domain.constraints)]
    # Many slips vanish at 0 and 1, so say that only of a name that is customary for a label.
    yield from (condition(text, x=x) for text in _LABELS for x in free if x.name[0] in "gty")
    yield from (app("in", x, INTEGERS) for x in free)
    for x, y in combinations(scalars[:3], 2):
        yield from (condition(text, x=x, y=y) for text in ("x >= 0, y >= 0", "x > 0, y > 0"))
    yield from _structures(domain)


def _compared(statement: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The pairs whose order decides a branch."""
    for node in walk(statement):
        match node:
            case App("Abs" | "sign", (inner,)) | App("sqrt", (App("**", (inner, _)),)):
                yield _terms(inner, ZERO)
            case App("Max" | "Min" | "<" | "<=" | ">" | ">=", (one, other)) if node != statement:
                yield _terms(other, one) if one == ZERO else _terms(one, other)


def _terms(one: Expr, other: Expr) -> tuple[Expr, Expr]:
    """Compare `a` with `b`, rather than `a - b` with 0."""
    match one:
        case App("+", (first, App("neg", (second,)))) if other == ZERO:
            return first, second
    return one, other


def _structures(domain: Domain) -> Iterator[Expr]:
    for name, shape in domain.shapes.items():
        if len(shape) == 2 and shape[0] == shape[1] and name not in domain.symmetric:
            yield from (app("in", Var(name), app(kind, shape[0])) for kind in ("Sym", "SPD"))
    for one, other in combinations(sorted(domain.random), 2):
        yield app("independent", Var(one), Var(other))
    for name in sorted(domain.random):
        yield app("=", app("E", Var(name)), 0)
