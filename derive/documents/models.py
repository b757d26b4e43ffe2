"""Stand-ins for what a claim cannot say: unknown functions, ranges, regions and distributions.

A stand-in is more general than what it stands for, so a proof carries over; where it is narrower,
the function here says so.
"""

from collections.abc import Collection

from derive.documents.definitions import DENSITIES, stems
from derive.errors import InputError
from derive.language.expression import (
    BINDERS,
    DERIVATIVES,
    MOMENTS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    head_of,
    joined,
    occurrences,
    replace_all,
    target_name,
    walk,
)
from derive.language.latex.drafts import family, placed, rebuilt, rewritten, unplaced

COUNTING = frozenset("ijklmnt")
_PLACES = "·∘⋆"


def with_binary_labels(expr: Expr) -> tuple[Expr, list[Expr]]:
    """Beside `p(y=1 | x)` or `p(y=0 | x)`, `p(y | x)` is one of these two, and they sum to one."""
    calls = [node for node in walk(expr) if isinstance(node, Call) and node.name in DENSITIES]
    plain = {(call.name, call.args) for call in calls if call.args and not call.labels[:1] > ("",)}
    labels = {
        key for call in calls if (case := _case(call)) and (key := (call.name, case[0])) in plain
    }

    def change(node: Expr) -> Expr:
        if not isinstance(node, Call):
            return node
        arguments, value = _case(node) or (node.args, None)
        if (node.name, arguments) not in labels:
            return node
        label, *rest = map(unplaced, arguments)
        one = Call(node.name, (app("=", label, ONE), *rest), marks=node.marks)
        if value is None:
            return app("Piecewise", one, app("=", label, ONE), ONE - one, TRUE)
        return one if value == ONE else ONE - one

    conditions = [app("in", arguments[0], app("set", ZERO, ONE)) for _, arguments in labels]
    return rewritten(expr, change) if labels else expr, sorted(conditions, key=str)


def _case(call: Call) -> tuple[tuple[Expr, ...], Expr] | None:
    match call:
        case Call(args=(Num(0 | 1) as value, *rest), labels=(label, *_)) if label:
            return (Var(label), *rest), value
        case Call(args=(App("=", (label, Num(0 | 1) as value)), *rest)):
            return (label, *rest), value
    return None


def with_weighted_sums(expr: Expr) -> Expr:
    """An integral as a sum with arbitrary weights: it is linear, and nothing else is known.

    Narrower than an integral, which need not exist.
    """

    def change(node: Expr) -> Expr:
        match node:
            case App("Integral", (body, Var(name) as x, *limits)):
                region = "..".join(map(str, limits)) or name
                weight = app("index", Var(f"d({region})"), x)
                return app("Sum", app("*", weight, body), x, Var(region))
        return node

    return rewritten(expr, change)


def with_ranges(expr: Expr) -> tuple[Expr, dict[str, str]]:
    """Give limits to each sum that has none, and say which indices stand for members of a set."""
    sums = occurrences(expr, "Sum", "Product")
    written = [node for node in sums if len(node.args) == 4]
    sizes = [name for name in ("n", "N", "m", "K") if name in expr.names]
    members: dict[str, str] = {}

    def change(node: Expr) -> Expr:
        match node:
            case App("Sum" | "Product" as head, (body, Var(name) as index, *over)) if not over[1:]:
                if over or name not in COUNTING:
                    members[name] = collection = str(over[0]) if over else name
                    return app(head, body, index, ONE, Var(f"|{collection}|"))
                alike = [other for other in written if other.args[1] == index]
                alike += [other for other in written if _summed(other) & _summed(node)]
                default = (ONE, Var(sizes[0] if sizes else "n"))
                return app(
                    head, body, index, *map(unplaced, alike[0].args[2:] if alike else default)
                )
        return node

    return rewritten(expr, change) if len(written) < len(sums) else expr, members


def _summed(total: Expr) -> set[str | None]:
    body, index = total.children[:2]
    return {family(entry) for entry in occurrences(body, "index") if index in entry.args[1:]}


def with_members(expr: Expr, members: dict[str, str]) -> Expr:
    """In a sum over a set, `x` is an arbitrary member, and not the number of its turn."""

    def visit(node: Expr, bound: frozenset[str]) -> Expr:
        match node:
            case Var(name) if name in bound:
                return placed(app("index", Var(f"{members[name]}:"), Var(name)), node.span)
            case App("index", (Var(name), *_)):
                if name in bound:
                    raise InputError(f"{name} is both a bound variable and a sequence")
                return node
            case App("Sum" | "Product", (body, Var(name) as index, *limits)) if name in members:
                return rebuilt(node, (visit(body, bound | {name}), index, *limits))
        return rebuilt(node, (visit(child, bound) for child in node.children))

    return visit(expr, frozenset()) if members else expr


def with_unknowns(expr: Expr) -> tuple[Expr, list[Expr], bool]:
    """Each call that nothing defines becomes a variable, a sequence or an arbitrary function.

    Also gives what to declare, and whether a function's arguments had to be blended into one,
    which is narrower.
    """
    distributions = {node.args[1 + (node.head == "Cov") :] for node in occurrences(expr, *MOMENTS)}
    expr = rewritten(expr, lambda node: _as_call(node, len(distributions) > 1))
    counters = {str(node.args[1]) for node in occurrences(expr, "Sum", "Product")}
    varied = occurrences(expr, *DERIVATIVES, *BINDERS - {"Sum", "Product"})
    varying = {target_name(node.args[1]) for node in varied}
    calls = [node for node in walk(expr) if isinstance(node, Call)]
    smooth = {call.name for call in calls if call.primes}
    labels = {label for call in calls for label in call.labels if label}
    declared: dict[Expr, None] = {}
    blended: list[Call] = []

    def visit(node: Expr) -> Expr:
        if not isinstance(node, Call):
            return rebuilt(node, map(visit, node.children))
        if len(labels) == 1 and len(node.args) == 1:  # p(X=0) is p(0)
            node = Call(node.name, node.args, node.primes, span=node.span)
        is_density = node.name.split("_")[0] in DENSITIES
        if not (node.names & varying or (node.name in smooth and len(node.args) == 1)):
            unknown = _unknown(node, counters)
            if is_density:
                declared[app(">", unknown, ZERO)] = None
            if is_density and (node.name[0] == "P" or any(node.labels) or "=" in node.heads):
                declared[app("<", unknown, ONE)] = None
            return placed(unknown, node.span)
        values = [part for a in node.args for part in (a.children if a.heads & RELATIONS else [a])]
        name = f"{node.name}({''.join(node.marks)}{''.join(node.labels)})"
        declared[app("function", Var(name))] = None
        if len(values) == 1:
            return placed(Call(name, (visit(values[0]),), node.primes), node.span)
        if node.primes or any(value.heads & RELATIONS for value in values):
            raise InputError(f"{node} is not defined, so its derivative is not known")
        blended.append(node)
        mixture = joined("+", (visit(value) / (k + 1) for k, value in enumerate(values)))
        function = Call(name, (mixture,))
        return placed(app("exp", function) if is_density else function, node.span)

    return visit(expr), list(declared), bool(blended)


def _as_call(node: Expr, mixed: bool) -> Expr:
    """Unknown too are moments under several distributions, and a slope such as `dy/dx`."""
    match node:
        case App(head, args) if head in MOMENTS:
            count = 1 + (head == "Cov")
            name = head + "".join(call.name for call in args[count:] if isinstance(call, Call))
            return Call(name, args[:count]) if mixed else App(head, args[:count])
        case App(head, (body, target, *order)) if head in DERIVATIVES:
            if stems(body) and not _depends(body, target):
                name = f"d{''.join(str(n) for n in order if n != ONE)}({body})/d({target})"
                counters = tuple(map(Var, sorted(node.names & COUNTING - {str(target)})))
                return Call(name, counters) if counters else Var(name)
            if not family(target):
                return _by_chain_rule(node)
    return node


def _by_chain_rule(derivative: App) -> Expr:
    """A derivative by something like `sigma^2`."""
    body, target, *order = derivative.args
    if len(target.names) != 1 or not order:
        raise InputError(f"a derivative by {target} is not read")
    x = Var(*target.names)
    for _ in range(int(str(order[0]))):
        body = app("diff", body, x, ONE) / app("diff", unplaced(target), x, ONE)
    return body


def _depends(body: Expr, target: Expr) -> bool:
    if head_of(target) != "index":
        return bool(target.names & body.names)
    return target_name(target) in body.names


def _unknown(call: Call, counters: Collection[str]) -> Expr:
    """A variable that is named by the call's text, with an index for each counter in it."""
    used = [n.name for n in walk(call) if isinstance(n, Var) and n.name in counters]
    indices = list(dict.fromkeys(name for name in used if name in call.names))
    if len(indices) > len(_PLACES):
        raise InputError(f"{call} depends on too many indices")
    places: dict[Expr, Expr] = {
        Var(name): Var(place) for name, place in zip(indices, _PLACES, strict=False)
    }
    name = str(replace_all(call, places)).removesuffix("()")
    return app("index", Var(name), *map(Var, indices)) if indices else Var(name)


def random_names(expr: Expr, said: Collection[str]) -> list[frozenset[str]]:
    """Guesses at what is random: all that never leaves an expectation, or only the likely ones."""
    inside = frozenset[str]().union(*(node.names for node in occurrences(expr, *MOMENTS)))
    counting = (part for node in occurrences(expr, "Sum", "Product") for part in node.args[1:])
    subscripts = (part for node in occurrences(expr, "index") for part in node.args[1:])
    outside = rewritten(expr, lambda node: ZERO if head_of(node) in MOMENTS else node).names
    possible = inside.difference(outside, *(part.names for part in (*counting, *subscripts)))
    likely = frozenset(
        name
        for name in possible
        if name.split("_")[0] in said or name[0].isupper() or "_hat" in name or "(" in name
    )
    return [possible, likely] if likely and likely != possible else [possible]
