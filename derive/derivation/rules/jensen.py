"""Jensen's inequality: a convex function of a mean is at most the mean of the function."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.derivation.rules.lemmas import for_every, use
from derive.derivation.rules.matching import is_value, match
from derive.derivation.rules.moves import Move, Rule
from derive.derivation.rules.order import HOLE, filled, read_template
from derive.derivation.rules.terms import quotient, settle, summands, total
from derive.derivation.setting import Line, Setting
from derive.errors import InputError
from derive.language.expression import (
    MIRRORED,
    ONE,
    TRUE,
    App,
    Expr,
    Path,
    Var,
    app,
    fresh,
    joined,
    node_at,
    occurrences,
    operands,
    places,
    substitute,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import condition, domain_of
from derive.verify.inference import Lemma, Need

_NAME = "Jensen's inequality"
_KINKED = {"Abs", "Max", "Min", "Piecewise"}


@dataclass(frozen=True)
class _Mean:
    """Points with their weights: several written out, or one of each under a `Sum` or an `E`."""

    weights: tuple[Expr, ...]
    points: tuple[Expr, ...]
    under: App | None = None

    def of(self, function: Expr) -> Expr:
        values = [filled(function, point) for point in self.points]
        body = total(settle(w * v) for w, v in zip(self.weights, values, strict=True))
        return body if self.under is None else App(self.under.head, (body, *self.under.args[1:]))


def jensen(
    *,
    convex: Line = None,
    concave: Line = None,
    weights: Line | Sequence[Line] = 1,
    on: str | None = None,
) -> Rule:
    """Move a `convex` or `concave` function of `_` into a mean, or out of one.

    The mean is an expectation, a `Sum` whose terms have the `weights` (such as "q[k]"), or a sum
    written out, with a list of them. `on` is an interval, such as "(0, oo)", that holds the points.
    The rule checks the curvature, the weights and the points.
    """
    if (convex is None) == (concave is None):
        raise InputError("name the function once, as in jensen(concave='log(_)', weights='q[k]')")
    sign = "<=" if concave is None else ">="

    def move(line: Expr, within: Path, setting: Setting) -> Move | None:
        function = read_template(convex if concave is None else concave, setting)
        listed = weights if isinstance(weights, list | tuple) else [weights]
        read = tuple(map(setting.read, listed))
        for path, node in places(node_at(line, within), within):
            for mean, inwards in _readings(node, function, read) if is_value(line, path) else ():
                outside, inside = filled(function, mean.of(HOLE)), mean.of(function)
                fact = (
                    app(sign, outside, inside) if inwards else app(MIRRORED[sign], inside, outside)
                )
                lemma = _lemma(setting.unfolded(function), sign, mean, on, setting)
                unfolded = setting.unfolded(fact)
                assert isinstance(unfolded, App)
                return use(lemma, unfolded, line, path, fact.args[1], setting)
        return None

    return Rule(_NAME, move)


def _readings(
    node: Expr, function: Expr, weights: tuple[Expr, ...]
) -> Iterator[tuple[_Mean, bool]]:
    """The node as the function of a mean, then as the mean of the function."""
    found = match(function, node, {HOLE.name})
    if found and (mean := _as_mean(found[HOLE.name], weights)):
        yield mean, True
    if mean := _as_mean(node, weights):
        matches = [match(function, value, {HOLE.name}) for value in mean.points]
        if all(matches):
            yield replace(mean, points=tuple(m[HOLE.name] for m in matches if m)), False


def _as_mean(expr: Expr, weights: tuple[Expr, ...]) -> _Mean | None:
    match expr, weights:
        case App("Sum" | "E" as head, (body, *limits)) as under, (weight,):
            if any("oo" in limit.heads for limit in limits) or (head == "E" and weight != ONE):
                return None
            return _Mean(weights, (body if weight == ONE else quotient(body, weight),), under)
        case App("+"), _ if len(terms := summands(expr)) == len(weights):
            return _Mean(weights, tuple(map(quotient, terms, weights)))
    return None


def _lemma(function: Expr, sign: str, mean: _Mean, on: str | None, setting: Setting) -> Lemma:
    interval = _interval(function, on, setting)
    weights, points = (list(map(setting.unfolded, part)) for part in (mean.weights, mean.points))
    varying = setting.domain.random if mean.under and mean.under.head == "E" else frozenset()
    each = [Need(app(">=", weight, 0), label="weights that are not negative") for weight in weights]
    each += [Need(filled(interval, point), label="points in the interval") for point in points]
    whole = joined("+", weights)
    if mean.under and mean.under.head == "Sum":
        varying = mean.under.args[1].names
        each = [for_every(mean.under, need, setting) for need in each]
        whole = setting.unfolded(app("Sum", whole, *mean.under.args[1:]))
    if moving := sorted((function.names | interval.names) & varying):
        raise InputError(f"the function in {_NAME} cannot depend on {moving[0]}")
    taken = frozenset().union(function.names, *(c.names for c in setting.domain.conditions))
    needs = (
        _curvature(function, sign, interval, taken),
        Need(app("=", whole, 1), label="weights that sum to 1"),
        *(need for need in each if need.condition != TRUE),
    )
    grants = operands("and", filled(interval, setting.unfolded(mean.of(HOLE))))
    return Lemma(_NAME, setting.domain, needs, grants=grants)


def _interval(function: Expr, on: str | None, setting: Setting) -> Expr:
    """A condition on `_`. By default it is what the functions that are applied to `_` ask of it."""
    if on is not None:
        asked = [setting.unfolded(c) for c in setting.read_conditions(f"_ in {on}")]
    else:
        calls = occurrences(function, *FUNCTIONS)
        domains = (domain_of(call) for call in calls if call.args == (HOLE,))
        asked = [
            bound for domain in domains for bound in operands("and", domain) if _is_bound(bound)
        ]
    if not all(map(_is_bound, bounds := [bound for bound in asked if bound != TRUE])):
        raise InputError(f"{on!r} is not an interval such as '(0, oo)' or '[0, 1]'")
    return joined("and", dict.fromkeys(bounds))


def _is_bound(expr: Expr) -> bool:
    match expr:
        case App("<" | "<=" | ">" | ">=", (Var("_"), end) | (end, Var("_"))):
            return HOLE.name not in end.names
    return False


def _curvature(function: Expr, sign: str, interval: Expr, taken: frozenset[str]) -> Need:
    label = "a convex function" if sign == "<=" else "a concave function"
    s, t, share = (fresh(stem, taken | interval.names) for stem in ("s", "t", "share"))
    at_s, at_t = (substitute(function, {HOLE.name: end}) for end in (s, t))
    if not function.heads & _KINKED:
        return Need(app(sign, 0, app("diff", at_t, t, 2)), (filled(interval, t),), label)
    between = substitute(function, {HOLE.name: share * s + (1 - share) * t})
    given = (filled(interval, s), filled(interval, t), condition("0 <= x <= 1", x=share))
    return Need(app(sign, between, share * at_s + (1 - share) * at_t), given, label)
