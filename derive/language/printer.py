"""Write an expression as claim text that reads back the same."""

from derive.language.expression import RELATIONS, App, Call, Expr, Num, Var

OR, AND, NOT, RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(9)
_LEVELS = {"or": OR, "and": AND, "not": NOT, "+": SUM, "neg": SIGNED, "**": POWER}
_LEVELS |= dict.fromkeys((*RELATIONS, "in"), RELATION) | dict.fromkeys("*/@", PRODUCT)
_WORDS = {"pi": "pi", "euler": "E", "oo": "oo", "true": "True", "Z": "Z", "R": "R"}


def level(expr: Expr) -> int:
    """How tightly an expression holds together: it needs brackets in any tighter place."""
    match expr:
        case Num(value, None) if value.denominator > 1:
            return PRODUCT
        case Num(value) if value < 0:
            return SIGNED
        case App("neg", (inner,)):
            return min(SIGNED, max(level(inner), PRODUCT))
        case App(head):
            return _LEVELS.get(head, ATOM)
    return ATOM


def _within(expr: Expr, place: int) -> str:
    return f"({to_text(expr)})" if level(expr) < place else to_text(expr)


def _listed(parts: tuple[Expr, ...] | list[Expr]) -> str:
    return ", ".join(map(to_text, parts))


def _later_term(term: Expr) -> str:
    match term:
        case App("neg", (inner,)):
            return f" - {_within(inner, PRODUCT)}"
        case Num(value) if value < 0:
            return f" - {-value}"
    return f" + {_within(term, PRODUCT)}"


def _later_factor(factor: Expr) -> str:
    return _within(factor, POWER)


def _call(call: Call) -> str:
    text = call.name + "'" * call.primes + "("
    for position, argument in enumerate(call.args):
        if position:
            mark = call.marks[position - 1] if call.marks else ","
            text += " | " if mark == "|" else f"{mark} "
        label = call.labels[position] if call.labels else ""
        text += (f"{label}=" if label else "") + to_text(argument)
    return text + ")"


def to_text(expr: Expr) -> str:
    match expr:
        case Num(value, digits):
            return digits or str(value)
        case Var(name):
            return name
        case Call():
            return _call(expr)
        case App(head, ()) if head in _WORDS:
            return _WORDS[head]
        case App("+", (first, *rest)):
            return _within(first, PRODUCT) + "".join(map(_later_term, rest))
        case App("neg", (inner,)):
            return "-" + _within(inner, PRODUCT)
        case App("*" | "/" | "@" as head, (first, *rest)):
            sign = " @ " if head == "@" else head
            return sign.join([_within(first, PRODUCT), *map(_later_factor, rest)])
        case App("**", (base, exponent)):
            return f"{_within(base, ATOM)}**{_within(exponent, POWER)}"
        case App("T", (inner,)):
            return f"{_within(inner, ATOM)}.T"
        case App("index", (base, *indices)):
            return f"{_within(base, ATOM)}[{_listed(indices)}]"
        case App("Sum" | "Product" | "Integral" as head, (body, *limits)):
            return f"{head}({to_text(body)}, ({_listed(limits)}))"
        case App("diff", (body, target, Num(1))):
            return f"diff({_listed([body, target])})"
        case App("Piecewise", args):
            pieces = (f"({_listed(args[k : k + 2])})" for k in range(0, len(args), 2))
            return f"Piecewise({', '.join(pieces)})"
        case App("E" | "Var" | "Cov" as head, args):
            return f"{head}[{_listed(args)}]"
    assert isinstance(expr, App)
    return _condition(expr) or f"{expr.head}({_listed(expr.args)})"


def _condition(expr: App) -> str | None:
    match expr:
        case App(head, (left, right)) if head in RELATIONS or head == "in":
            return f"{to_text(left)} {head} {to_text(right)}"
        case App("and", (App(a, (low, x)), App(b, (y, high)))) if x == y and {a, b} <= {"<", "<="}:
            return f"{to_text(low)} {a} {to_text(x)} {b} {to_text(high)}"
        case App("and" | "or" as head, parts):
            return f" {head} ".join(_within(part, _LEVELS[head]) for part in parts)
        case App("not", (App("in", (member, collection)),)):
            return f"{to_text(member)} not in {to_text(collection)}"
        case App("not", (inner,)):
            return f"not {_within(inner, NOT)}"
        case App("forall", (condition, _)):
            return to_text(condition)
        case App("set", values):
            return "{" + _listed(values) + "}"
        case App("R", sizes):
            return f"R^{_within(sizes[0], ATOM)}" if len(sizes) == 1 else f"R^({_listed(sizes)})"
        case App("random", (name,)):
            return f"{name} random"
        case App("independent", (name, other)):
            return f"{name} independent of {other}"
        case App("function", (name,)):
            return f"{name}: R -> R"
    return None
