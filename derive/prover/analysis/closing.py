"""Find the integrals, limits and series in an expression, and put closed forms in their place."""

from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from derive.language.domain import Domain, index_range, is_declaration
from derive.language.expression import (
    ARITHMETIC,
    INFINITY,
    INTEGERS,
    MOMENTS,
    ONE,
    RELATIONS,
    TRUE,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    head_of,
    joined,
    lift,
    negation,
    occurrences,
    operands,
    substitute,
    target_name,
    walk,
    with_children,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import constant
from derive.prover.algebra.ratios import Stuck
from derive.prover.algebra.solver import Solver
from derive.prover.analysis.branches import is_smooth, open_range
from derive.prover.analysis.cases import Case, Closed, by_cases, new_variable
from derive.prover.analysis.integrals import integral, require_integrable
from derive.prover.analysis.limits import finite_limit, infinite
from derive.prover.analysis.sums import total
from derive.prover.analysis.wording import both
from derive.prover.definedness import is_analytic, parts
from derive.prover.derivatives import differentiate
from derive.prover.relations import mentions_arrays
from derive.prover.scope import Scope
from derive.prover.smoothness import without_derivatives

MAX_UNROLLED = 12

OfIntegral = Callable[[Expr, Var, Expr, Expr, Case], Expr]

_BINDERS = {"Integral", "Limit", "Sum", "Product"}
_POINTWISE = {*ARITHMETIC, *FUNCTIONS, *RELATIONS}
_GUARDED = {"Piecewise", "Sum", "Product", "and", "or", "not", "given", "forall"}
_CONTINUOUS = {"+", "*", "neg", "/", "exp", "log", "Abs", "index", "forall", "<", ">", "!="}

# What each proof has found so far, kept for as long as its solver lives.
Finding = tuple[Domain | None, Closed | None, list[str]]
_RESULTS: WeakKeyDictionary[Solver, dict[Expr, Finding]] = WeakKeyDictionary()


def closed(expr: Expr, scope: Scope, *, finite: bool = False) -> Closed:
    """An expression with the same value, defined in the same place once the condition is added.

    With `finite`, sums and products of finite length are closed too.
    """
    if not expr.heads & _BINDERS or not isinstance(expr, App | Call):
        return Closed(expr)
    if not finite and not any(map(is_analytic, walk(expr))):
        return Closed(expr)
    if isinstance(expr, Call) or expr.head in _POINTWISE:
        found: list[Closed] = []
        for child in expr.children:
            known = (part.condition for part in found)
            found.append(closed(child, scope.assuming(*known), finite=finite))
        value = with_children(expr, (part.value for part in found))
        return Closed(value, both(*(part.condition for part in found)))
    if is_analytic(expr) or (finite and expr.head in {"Sum", "Product"}):
        result = _of_binder(expr, scope)
        if result or is_analytic(expr):
            return result or Closed(expr)
    if expr.head == "diff":
        return _under_derivative(expr, scope)
    if expr.head == "Subs":
        return _under_substitution(expr, scope)
    if expr.head in _GUARDED:
        return _under_guards(expr, scope, finite)
    return Closed(expr)


def partial_function(result: Closed) -> Expr:
    """One expression that is undefined where the condition fails."""
    if result.condition == TRUE:
        return result.value
    return app("Piecewise", result.value, result.condition)


def _under_guards(expr: App, scope: Scope, finite: bool) -> Closed:
    """Parts that are not always evaluated: their conditions apply only where they are."""
    children, conditions = [], []
    for part in parts(expr, scope.names):
        result = closed(part.expr, scope.inside(part), finite=finite)
        if result.condition != TRUE and part.index:
            if expr.head == "forall":
                return Closed(expr)
            result = Closed(partial_function(result))
        elif result.condition != TRUE and part.guard != TRUE:
            result = Closed(result.value, app("or", negation(part.guard), result.condition))
        children.append(result.value)
        conditions.append(result.condition)
    if children == [part.expr for part in parts(expr, scope.names)]:
        return Closed(expr)
    return Closed(with_children(expr, children), both(*conditions))


def _of_binder(node: App, scope: Scope) -> Closed | None:
    """A proof asks twice about each node: for its value, and for whether it has one."""
    known, notes = _RESULTS.setdefault(scope.search.solver, {}), scope.search.notes
    domain, result, methods = known.get(node, (None, None, []))
    if domain != scope.domain:
        if result and domain and _covers(domain, scope):
            result = Closed(result.value, _unshown(result.condition, scope))
        else:
            start = len(notes)
            result = _solved(node, scope)
            methods = notes[start:]
            known[node] = scope.domain, result, methods
            del notes[start:]
    notes += methods if result else ()
    return result


def _covers(domain: Domain, scope: Scope) -> bool:
    case, given = Case(scope), set(scope.domain.conditions)
    extra = (condition for condition in domain.conditions if condition not in given)
    return all(not is_declaration(c) and not case.unmet(c) and case.shows(c) for c in extra)


def _solved(node: App, scope: Scope, of_integral: OfIntegral = integral) -> Closed | None:
    body, old, *limits = node.args
    is_scalar = not mentions_arrays(node, scope) and not node.heads & MOMENTS
    if not is_scalar or any(is_analytic(part) for limit in limits for part in walk(limit)):
        return None
    variable, low, high = new_variable(scope, node), limits[0], limits[-1]
    body = substitute(body, {target_name(old): variable})
    try:
        if node.head == "Limit":
            method = _limit_method(body, variable, low, scope)
        elif node.head == "Integral":
            ordered = infinite(low) < infinite(high) or Case(scope).shows(app("<=", low, high))
            inside = scope.assuming(*open_range(variable, low, high)) if ordered else scope
            method = partial(of_integral, _plain(body, variable, inside), variable, low, high)
        else:
            body = _plain(body, variable, scope.assuming(*index_range(variable, low, high)))
            method = partial(total, node.head, body, variable, low, high)
        return by_cases(method, scope)
    except Stuck:
        return None


def convergence(node: App, scope: Scope) -> Expr | None:
    """The condition under which an integral exists, whether or not it has a closed form."""
    result = _solved(node, scope, require_integrable) if node.head == "Integral" else None
    return result.condition if result else None


def _limit_method(body: Expr, variable: Var, point: Expr, scope: Scope) -> Callable[[Case], Expr]:
    """A variable that ends a sum runs through the whole numbers."""
    near = [app(">", direction * variable, 1)] if (direction := infinite(point)) else []
    ranges = (n.children[2:] for n in occurrences(body, "Sum", "Product"))
    if direction and any(variable.name in (low + high).names for low, high in ranges):
        near.append(app("in", variable, INTEGERS))
    match body:
        case App("Sum", (term, index, low, high)) if high == variable and direction > 0:
            series = app("Sum", term, index, low, INFINITY)
            body = body if variable.name in series.names else series
    return partial(finite_limit, _plain(body, variable, scope.assuming(*near)), variable, point)


def _plain(body: Expr, variable: Var, scope: Scope) -> Expr:
    """The body of a binder, with the binders and derivatives inside it carried out."""
    body = partial_function(closed(_unrolled(body), scope, finite=True))
    if body.heads & {"diff", "Subs"}:
        if scope.missing(body):
            raise Stuck
        body = without_derivatives(body, scope).value
    if body.heads & {"diff", "Subs"} or any(map(is_analytic, walk(body))):
        raise Stuck
    return _outside_of_sums(body, variable, scope)


def _outside_of_sums(expr: Expr, variable: Var, scope: Scope) -> Expr:
    """Move the variable out of sums and products over data, where the normal form can."""

    def holders(tree: Expr) -> bool:
        nodes = occurrences(tree, "Sum", "Product")
        return any(variable.name in node.names for node in nodes)

    if not holders(expr):
        return expr
    if head_of(expr) not in {"Sum", "Product"}:
        return with_children(expr, (_outside_of_sums(c, variable, scope) for c in expr.children))
    simple = scope.simplify(expr)
    return expr if holders(simple) or Case(scope).unmet(expr + simple) else simple


def _unrolled(expr: Expr) -> Expr:
    """Write out the sums and products of a few terms."""
    match expr:
        case App("Sum" | "Product" as head, (body, Var(name), low, high)):
            first, last = constant(low), constant(high)
            if first is not None and last is not None and first % 1 == last % 1 == 0:
                places = range(int(first), int(last) + 1)
                if last - first < MAX_UNROLLED:
                    terms = (substitute(body, {name: lift(k)}) for k in places)
                    return joined("+" if head == "Sum" else "*", map(_unrolled, terms))
    return with_children(expr, map(_unrolled, expr.children))


def _under_substitution(node: App, scope: Scope) -> Closed:
    body, old, value = node.args
    variable = new_variable(scope, node)
    body = substitute(body, {target_name(old): variable})
    result = closed(body, scope)
    if result.value == body:
        return Closed(node)
    condition = _unshown(substitute(result.condition, {variable.name: value}), scope)
    return Closed(app("Subs", result.value, variable, value), condition)


def _unshown(condition: Expr, scope: Scope) -> Expr:
    needs = operands("and", condition)
    return both(*(need for need in needs if scope.missing(need) or not scope.shows(need)))


def _under_derivative(node: App, scope: Scope) -> Closed:
    """A derivative sees the neighbourhood of the point, so the closed form must hold there."""
    body, target, order = node.args
    name = target_name(target)
    kept = (condition for condition in scope.domain.conditions if _is_open(condition, name))
    result = closed(body, scope.within(Domain(tuple(kept))))
    conditions = operands("and", result.condition)
    if result.value != body and all(_is_open(condition, name) for condition in conditions):
        return Closed(app("diff", result.value, target, order), _unshown(result.condition, scope))
    slope = _by_leibniz(body, target, scope)
    if slope is None:
        return Closed(node)
    scope.note("Leibniz's rule")
    assert isinstance(order, Num)
    return closed(slope if order == ONE else app("diff", slope, target, order.value - 1), scope)


def _is_open(condition: Expr, name: str) -> bool:
    """Whether a condition that holds at a point holds for all nearby values of the variable."""
    match condition:
        case Var():
            return True
        case _ if name not in condition.names:
            return True
        case App("in", (Var(), App("R"))):
            return True
        case App("**", (base, exponent)) if (power := constant(exponent)) is not None:
            return power.denominator == 1 and _is_open(base, name)
        case App(head, args) if head in _CONTINUOUS or head in {"and", "or"}:
            return all(_is_open(argument, name) for argument in args)
    return False


def _by_leibniz(node: Expr, target: Expr, scope: Scope) -> Expr | None:
    """The derivative of an integral over a finite range on which all is smooth."""
    match node, target:
        case App("Integral", (body, Var(old), low, high)), Var(name) if "oo" not in node.heads:
            t = new_variable(scope, node, target)
        case _:
            return None
    body, case = substitute(body, {old: t}), Case(scope)
    inside = case.binding(t, app("<=", (t - low) * (t - high), 0))
    checks = ((low + high, case), (body, inside))
    if any(on.unmet(part) or not is_smooth(part, t.names | {name}, on) for part, on in checks):
        return None
    at_high, at_low = (
        substitute(body, {t.name: end}) * differentiate(end, target) for end in (high, low)
    )
    if name not in body.names:
        return at_high - at_low
    return at_high - at_low + app("Integral", differentiate(body, target), t, low, high)
