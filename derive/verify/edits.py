"""The small edits that undo common slips. Nothing here knows whether an edit helps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations

from derive.language.claim import Claim
from derive.language.expression import (
    ARITHMETIC,
    MIRRORED,
    NEGATED,
    ONE,
    PI,
    App,
    Call,
    Expr,
    Num,
    Path,
    Var,
    app,
    head_of,
    joined,
    lift,
    operands,
    replace_at,
    transform,
    walk,
)
from derive.language.functions import FUNCTIONS
from derive.language.meaning import constant
from derive.prover.derivatives import differentiate
from derive.verify.sites import Site, sites

_CONFUSED = (
    "sin cos tan", "sinh cosh tanh", "asin acos", "sec csc", "tan cot", "exp log", "erf erfc",
    "Max Min", "floor ceiling", "Abs sign", "sigmoid tanh softplus logit", "gamma factorial",
    "gamma loggamma digamma", "digamma trigamma", "log log2", "Sum Product", "E Var", "trace det",
    "trace total", "inv T", "argmin argmax", "softmax logsumexp", "grad hessian",
)  # fmt: skip


@dataclass(frozen=True)
class Edit:
    """Put `new` at `path` of a claim's statement. `cost` is about the number of symbols changed."""

    cost: float
    path: Path
    new: Expr


Offers = Iterator[tuple[float, Expr]]


def edits(claim: Claim) -> list[Edit]:
    """Cheapest first."""
    # Almost any large change makes an inequality true, and says nothing about the slip.
    kinds = _GENTLE + _BOLD if claim.relation == "=" else _GENTLE
    found = list(_relations(claim))
    for path, site in sites(claim):
        # Slips are in what was worked out: the right side, rather than the problem that was set.
        extra = 0.3 * (path[0] == 0) + 0.8 * site.is_operand + len(path) / 100
        found += (Edit(cost + extra, path, new) for kind in kinds for cost, new in kind(site))
    for position, other in enumerate((claim.right, claim.left)):
        side = claim.statement.args[position]
        if claim.relation == "=":
            found += (Edit(cost, (position,), new) for cost, new in _worked_out(side, other))
    return sorted(found, key=lambda edit: edit.cost)


def _worked_out(side: Expr, other: Expr) -> Offers:
    """The value of the other side, if that is plain arithmetic or a short derivative."""
    if not side.names and (value := constant(other)) is not None:
        yield 0.9, lift(value)
    match other:
        case App("diff", (body, Var() as variable, Num(1))) if _is_elementary(body):
            if (slope := differentiate(body, variable)).size <= side.size + 4:
                yield 6, slope


def _is_elementary(expr: Expr) -> bool:
    calls = any(isinstance(node, Call) for node in walk(expr))
    return not calls and expr.heads <= {*ARITHMETIC, "pi", "euler", *FUNCTIONS}


def _relations(claim: Claim) -> Iterator[Edit]:
    sign, sides = claim.relation, claim.statement.args
    if sign == "=":
        yield from (Edit(9, (), App(weaker, sides)) for weaker in ("<=", ">="))
    else:
        others = (MIRRORED[sign], MIRRORED[NEGATED[sign]], NEGATED[sign])
        yield from (Edit(0.1, (), App(other, sides)) for other in others if other != sign)


def _signs(site: Site) -> Offers:
    match site.node:
        case App("neg", (inner,)):
            yield 0.75, inner
        case App("+", (first, App("neg", (second,)))):
            yield 0.9, second - first
        case _ if site.parent not in {"neg", "*", "index"}:
            yield 0.8 if site.parent == "+" else 1, _negated(site.node)


def _negated(node: Expr) -> Expr:
    match node:
        case App("*" | "/" as head, (App("neg", (first,)), *rest)):
            return App(head, (first, *rest))
    return -node


def _numbers(site: Site) -> Offers:
    if not isinstance(site.node, Num):
        return
    value = site.node.value
    if site.node.digits:  # a decimal: its last digit, or the place of its point
        step = Fraction(1, 10 ** len(site.node.digits.partition(".")[2]))
        nearby = [value + step, value - step, value * 2, value / 2, value * 10, value / 10]
        yield from ((1.1, Num(v, f"{float(v):.12g}")) for v in nearby if _is_short(v))
        return
    if site.parent == "call" and value in {0, 1}:  # the wrong label, as in `p(y=0 | x)`
        yield 0.7, lift(1 - value)
    nearby = [value + 1, value - 1, value * 2, value / 2, value**2, value * 3, value / 3, value + 2]
    for rank, other in enumerate(dict.fromkeys((*nearby, *map(Fraction, (1, 2, 3, 4, 6))))):
        if other != value and other.denominator <= 2 and other >= 0:
            unusual = (other.denominator > 1) + 0.3 * (value == 1 and site.parent == "/")
            yield 1.1 + rank / 20 + unusual, lift(other)


def _is_short(value: Fraction) -> bool:
    return value > 0 and Fraction(f"{float(value):.12g}") == value


def _omissions(site: Site) -> Offers:
    """One term, factor, exponent or function too many."""
    match site.node:
        case App("+" | "*" | "@" as head, parts):
            for position, part in enumerate(parts):
                yield 1 + part.size / 4, joined(head, parts[:position] + parts[position + 1 :])
        case App("/" | "**", (kept, dropped)):
            yield 1 + dropped.size / 4, kept
        case App(head, (inner,)) if head != "neg":
            yield 1.7, inner


def _constants(site: Site) -> Offers:
    """A lost factor of two, or an offset by one."""
    if isinstance(site.node, Num):
        return
    if site.parent not in {"*", "neg"}:
        yield from ((1.5, new) for new in (_times(lift(2), site.node), _over(site.node, lift(2))))
    if site.parent not in {"+", "neg"}:
        yield from ((1.8, new) for new in (site.node + 1, site.node - 1))


def _times(factor: Expr, node: Expr) -> Expr:
    match node:
        case App("neg", (inner,)):
            return -_times(factor, inner)
        case App("/", (top, bottom)):
            return top if bottom == factor else _times(factor, top) / bottom
        case App("*", (App("neg") | Num() as first, *rest)) if not isinstance(factor, Num):
            return joined("*", (first, factor, *rest))
    return factor if node == ONE else joined("*", (factor, *operands("*", node)))


def _over(node: Expr, divisor: Expr) -> Expr:
    match node:
        case App("neg", (inner,)):
            return -_over(inner, divisor)
        case App("/", (top, bottom)):
            return top / _times(divisor, bottom)
        case App("*", (first, *rest)) if first == divisor:
            return joined("*", rest)
    return node / divisor


def _functions(site: Site) -> Offers:
    if isinstance(node := site.node, App):
        for group in map(str.split, _CONFUSED):
            if node.head in group:
                yield from ((1.4, App(head, node.args)) for head in group if head != node.head)


def _operators(site: Site) -> Offers:
    """`+` for `*`, and the like."""
    match site.node:
        case App("+" | "*" as head, parts):
            for position in range(len(parts) - 1):
                before, (one, other, *after) = parts[:position], parts[position:]
                if head == "*":
                    one, other = joined("*", (*before, one)), joined("*", (other, *after))
                    yield from ((1.2, new) for new in (one + other, one - other, one / other))
                else:
                    merged = one / other.children[0] if head_of(other) == "neg" else one * other
                    yield 1.2, joined("+", (*before, merged, *after))
            if head == "*" and len(parts) == 2 and site.node.names & site.arrays:
                yield 1.2, parts[0] @ parts[1]
        case App("/", (top, bottom)):
            yield from ((1.2, new) for new in (_times(top, bottom), top - bottom))
        case App("**" | "@", (one, other)) if site.node.names:
            yield 1.3, one * other


def _symbols(site: Site) -> Offers:
    """One symbol for another, once or throughout, and two that changed places."""
    node = site.node
    if node in site.symbols or isinstance(node, Num):
        cost = 1.6 if isinstance(node, Num) else 1.2
        yield from ((cost, symbol) for symbol in site.symbols if symbol != node)
        if not isinstance(node, Num):
            yield from ((1.7, lift(number)) for number in (1, 2))
    used = [inner.name for inner in walk(node) if isinstance(inner, Var)]
    names = sorted(set(used))
    if len(names) <= 6 and isinstance(node, App | Call):
        for one, other in combinations(names, 2):
            if (count := used.count(one) + used.count(other)) <= 4:
                yield 0.7 + count / 2, _renamed(node, {one: other, other: one})
        for one, other in permutations(names, 2):
            if used.count(one) == 2:
                yield 2.6, _renamed(node, {one: other})
    if head_of(node) == "index":
        sequences = {s.children[0] for s in site.symbols if head_of(s) == "index"}
        others = sorted(sequences - {node.children[0]}, key=str)
        yield from ((1.3, App("index", (other, *node.children[1:]))) for other in others)


def _renamed(node: Expr, names: dict[str, str]) -> Expr:
    return transform(node, lambda n: Var(names.get(n.name, n.name)) if isinstance(n, Var) else n)


def _orders(site: Site) -> Offers:
    match site.node:
        case App("/" | "**" | "@" | "binomial" | "xlogy" as head, (one, other)):
            yield 1.6, App(head, (other, one))
            if head == "@" and head_of(one) == "@":
                first, second = one.children
                yield from ((1.8, new) for new in (first @ other @ second, other @ second @ first))
        case App("Integral", (body, variable, low, high)):
            yield 1.6, app("Integral", body, variable, high, low)
        case App("Sum" | "Product" as head, (body, variable, low, high)):
            for other in site.symbols:
                yield 2.4, app(head, body, variable, high, other)
                yield 2.4, app(head, body, variable, other, low)
        case App("Piecewise", (one, condition, other, *rest)):
            yield 2.4, app("Piecewise", other, condition, one, *rest)
        case Call(args=(one, other, *rest)) as call:
            yield 1.6, replace(call, args=(other, one, *rest), span=None)


def _brackets(site: Site) -> Offers:
    """A bracket that closes too late, or too early."""
    node = site.node
    for position, child in enumerate(node.children):
        match child:
            case App("+" | "*" as head, (*kept, last)) if _is_bracket(node):
                yield 2, joined(head, (replace_at(node, (position,), joined(head, kept)), last))
    match node:
        case App("+" | "*" as head, (*before, App(_, (*_, inner)) as closed, last)):
            position = len(closed.children) - 1
            if _is_bracket(closed):
                longer = joined(head, (*operands(head, inner), last))
                yield 2, joined(head, (*before, replace_at(closed, (position,), longer)))


def _is_bracket(node: Expr) -> bool:
    return head_of(node) in {"*", "/", "neg", "**", *FUNCTIONS}


def _wrappers(site: Site) -> Offers:
    """A lost square, root, absolute value, logarithm, transpose or inverse."""
    node = site.node
    if site.parent == "index" or head_of(node) == "neg":
        return
    if node.names & site.arrays:
        yield from ((1.2, app("T", node)), (1.9, app("inv", node)), (2.4, app("trace", node)))
    if node != ONE and site.parent not in {"sign", "Abs"}:
        yield from ((1.6, node**2), (1.9, app("sqrt", node)), (2.2, app("log", node)))
        yield from ((2.5, node**3), (2.3, app("exp", node)), (2.2, 1 / node))
    if node.names:
        yield from ((1.7 + min(node.size, 9) / 50, app("Abs", node)), (2.2, ONE - node))
        if node.size <= 3 and "**" not in (site.parent, head_of(node)):
            yield from ((2.4, node**power) for power in site.symbols if power != node)


def _factors(site: Site) -> Offers:
    """A lost factor, such as the inner derivative of the chain rule."""
    if site.parent in {"*", "neg", "index"}:
        return
    numbers = [(2.6, lift(n)) for n in (3, 4)] + [(2.8, PI), (2.8, app("sqrt", 2))]
    borrowed = [(3 + part.size / 4, part) for part in site.parts]
    built = [(3.5, new) for s in site.symbols for new in (s**2, app("log", s), app("sqrt", s))]
    shallow = site.parent in {"=", "+"}
    for cost, factor in [(2, s) for s in site.symbols] + numbers + (borrowed + built) * shallow:
        yield cost, _times(factor, site.node)
        if site.parent != "/":
            yield cost + 0.1, _over(site.node, factor)


def _terms(site: Site) -> Offers:
    """A lost term, such as the cross term of a square."""
    if site.parent in {"+", "neg"}:
        return
    terms = [(2.5, symbol) for symbol in site.symbols]
    if site.parent == "=":
        terms += [(3.2 + part.size / 4, part) for part in site.parts]
        terms += [(3, lift(Fraction(1, 2))), (3, lift(2)), (3.5, app("log", 2))]
        terms += [(3.2, new) for s in site.symbols for new in (2 * s, s / 2, s**2)]
        for one, other in combinations(site.symbols[:4], 2):
            terms += [(4, one * other), (4, 2 * one * other)]
    for cost, term in terms:
        yield from ((cost, site.node + term), (cost, site.node - term))


_GENTLE = (_signs, _numbers, _constants, _functions)
_BOLD = (_omissions, _operators, _symbols, _orders, _brackets, _wrappers, _factors, _terms)
