"""Write an expression or a condition as conventional LaTeX, in the author's order of terms."""

import re
from collections.abc import Iterable, Mapping

from derive.language.domain import Domain
from derive.language.expression import TRUE, App, Call, Expr, Num, Var
from derive.language.functions import FUNCTIONS
from derive.language.latex.lettering import lettered
from derive.language.printer import ATOM, POWER, PRODUCT, SIGNED, SUM, level
from derive.language.shapes import ShapeError, shape_of

SIGNS = {"=": "=", "!=": r"\neq", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "in": r"\in"}
_WORDS = {
    "pi": r"\pi", "euler": "e", "oo": r"\infty", "true": r"\text{true}",
    "Z": r"\mathbb{Z}", "R": r"\mathbb{R}",
}  # fmt: skip
_OPERATORS = {"det": r"\det", "trace": r"\operatorname{tr}"}
# What follows one of these in a product would seem to be a part of it.
_OPEN_ENDED = {"Sum", "Product", "Integral", "Limit", "argmin", "argmax", "grad", "hessian", "diff"}
_NEEDS_NO_BRACKETS = {"log", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det"}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left|sqrt)|\^")


def to_latex(
    expr: Expr, symbols: Mapping[str, str] | None = None, domain: Domain | None = None
) -> str:
    """`symbols` gives names their own LaTeX. The arrays that `domain` declares are set in bold."""
    return Printer(symbols or {}, domain or Domain(), "e" in expr.names).write(expr)


def _is_simple(expr: Expr) -> bool:
    return not isinstance(expr, App) or expr.head in {"index", "pi"}


def _needs_dot(previous: str, factor: str) -> bool:
    two_fractions = previous.lstrip("-").startswith(r"\frac") and factor.startswith(r"\frac")
    return two_fractions or previous in {"0", "1"} or bool(re.match(r"[\d.]|\\frac{\d", factor))


class Printer:
    gap = " "  # between terms and between factors, where a long line may be broken

    def __init__(self, symbols: Mapping[str, str], domain: Domain, e_is_taken: bool) -> None:
        self.symbols, self.domain, self.e_is_taken = symbols, domain, e_is_taken

    def write(self, expr: Expr) -> str:
        match expr:
            case Num():
                return self.number(expr)
            case Var(name):
                return self.name(name, bold=name in self.domain.shapes)
            case Call():
                return self.call(expr)
            case App("euler") if self.e_is_taken:
                return r"\exp(1)"
            case App(head, ()):
                return _WORDS[head]
        assert isinstance(expr, App)
        found = self.arithmetic(expr) or self.array(expr) or self.operator(expr)
        return found or self.condition(expr) or self.function(expr)

    # Brackets

    def fenced(self, inner: str, opening: str = "(", closing: str = ")") -> str:
        if _TALL.search(inner):
            return rf"\left{opening}{inner}\right{closing}"
        return f"{opening}{inner}{closing}"

    def within(self, expr: Expr, place: int) -> str:
        is_fraction = isinstance(expr, App) and expr.head == "/"
        tightness = POWER if is_fraction else level(expr)
        if place > PRODUCT and self.is_open(expr):
            tightness = PRODUCT
        return self.fenced(self.write(expr)) if tightness < place else self.write(expr)

    def is_open(self, expr: Expr) -> bool:
        if isinstance(expr, App) and expr.head == "diff":
            return not _is_simple(expr.args[0])
        return isinstance(expr, App) and expr.head in _OPEN_ENDED

    def base(self, expr: Expr) -> str:
        """Ready to take a script."""
        text = self.write(expr)
        has_own_brackets = isinstance(expr, App) and expr.head in {"Abs", "norm", "E", "floor"}
        is_plain = _is_simple(expr) and level(expr) == ATOM and "^" not in text.split("(")[0]
        return text if (is_plain and "'" not in text) or has_own_brackets else self.fenced(text)

    def operand(self, expr: Expr) -> str:
        """What follows a summation sign or the like."""
        text = self.write(expr)
        return self.fenced(text) if level(expr) <= SUM or text.startswith("-") else text

    def listed(self, parts: Iterable[Expr]) -> str:
        return f",{self.gap}".join(map(self.write, parts))

    # Names and numbers

    def number(self, number: Num) -> str:
        if number.digits:
            return re.sub(r"[eE]\+?(-?\d+)", r" \\times 10^{\1}", number.digits)
        top, bottom = number.value.as_integer_ratio()
        return (
            str(top) if bottom == 1 else "-" * (top < 0) + self.fraction(f"{abs(top)}", f"{bottom}")
        )

    def name(self, name: str, indices: Iterable[Expr] = (), bold: bool = False) -> str:
        below = list(map(self.write, indices))
        if name in self.symbols:
            own = self.symbols[name]
            return f"{{{own}}}_{{{','.join(below)}}}" if below else own
        return lettered(name, below, bold)

    def call(self, call: Call) -> str:
        inner = ""
        for position, argument in enumerate(call.args):
            if position:
                mark = call.marks[position - 1] if call.marks else ","
                inner += r" \mid " if mark == "|" else f"{mark} "
            label = call.labels[position] if call.labels else ""
            inner += (f"{self.name(label)} = " if label else "") + self.write(argument)
        return self.name(call.name) + "'" * call.primes + self.arguments(inner)

    def arguments(self, inner: str, opening: str = "(", closing: str = ")") -> str:
        text = self.fenced(inner, opening, closing)
        return rf"\!{text}" if text.startswith(r"\left") else text

    # Arithmetic

    def arithmetic(self, expr: App) -> str | None:
        match expr:
            case App("+", (first, *rest)):
                return self.within(first, PRODUCT) + "".join(map(self.later_term, rest))
            case App("neg", (inner,)):
                return "-" + self.operand(inner)
            case App("*", factors):
                return self.product(factors)
            case App("/", (App("neg", (top,)), bottom)):
                return "-" + self.write(top / bottom)
            case App("/", (top, bottom)):
                return self.fraction(self.in_a_fraction(top), self.in_a_fraction(bottom))
            case App("**", (base, exponent)):
                return f"{self.base(base)}^{{{self.exponent(exponent)}}}"
            case App("exp", (exponent,)) if self.fits_a_script(exponent) and not self.e_is_taken:
                return f"e^{{{self.exponent(exponent)}}}"
        return None

    def later_term(self, term: Expr) -> str:
        text = self.within(term, PRODUCT)
        return f"{self.gap}- {text[1:]}" if text.startswith("-") else f"{self.gap}+ {text}"

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def in_a_fraction(self, part: Expr) -> str:
        match part:
            case App("/", (top, bottom)) if not (top.heads | bottom.heads) & {"/", *_OPEN_ENDED}:
                return f"{self.within(top, POWER)}/{self.within(bottom, POWER)}"
        return self.write(part)

    def fits_a_script(self, exponent: Expr) -> bool:
        if self.rank(exponent):  # it would look like the exponential of a matrix
            return False
        return exponent.size <= 12 and not exponent.heads & {"/", "exp", "Piecewise", *_OPEN_ENDED}

    def exponent(self, exponent: Expr) -> str:
        match exponent:
            case App("/", (Num() | Var() as top, Num() as bottom)):
                return f"{self.write(top)}/{self.write(bottom)}"
        return self.write(exponent)

    def product(self, factors: tuple[Expr, ...]) -> str:
        text = previous = ""
        arrays = [k for k, factor in enumerate(factors) if self.rank(factor)]
        for position, factor in enumerate(factors):
            piece = self.factor(factor, position == len(factors) - 1, len(arrays) > 1)
            if position and piece.startswith("-"):
                piece = self.fenced(piece)
            if position in arrays[1:]:
                text += self.gap + r"\odot "
            elif position and _needs_dot(previous, piece):
                text += self.gap + r"\cdot "
            elif position:
                crowded = (
                    piece.startswith(("(", r"\mathrm")) or "sqrt" in factors[position - 1].heads
                )
                text += self.gap + r"\," * crowded
            text, previous = text + piece, piece
        return text

    def factor(self, factor: Expr, is_last: bool, elementwise: bool = False) -> str:
        match factor:
            case App("neg", (inner,)) if level(inner) not in {SIGNED, PRODUCT}:
                return "-" + self.factor(inner, is_last)
            case App(head) if head in _NEEDS_NO_BRACKETS and not is_last:
                return self.function(factor, bare=False)
            case App("@") if not elementwise:
                return self.write(factor)
        return self.within(factor, PRODUCT if is_last and self.is_open(factor) else SIGNED)

    # Arrays

    def rank(self, expr: Expr) -> int:
        try:
            return len(shape_of(expr, self.domain.shapes)) if self.domain.shapes else 0
        except ShapeError:  # in a draft, or under a name that is defined elsewhere
            return 0

    def array(self, expr: App) -> str | None:
        match expr:
            case App("index", (Var(name), *indices)):
                return self.name(
                    name, indices, bold=len(self.domain.shapes.get(name, ())) > len(indices)
                )
            case App("index", (base, *indices)):
                return f"{self.fenced(self.write(base))}_{{{','.join(map(self.write, indices))}}}"
            case App("@", (left, right)) if self.rank(left) == 1:
                text = self.row(left) + self.gap + self.within(right, POWER)
                return rf"{self.fenced(text)}^{{\top}}" if self.rank(right) == 2 else text
            case App("@", (left, right)):
                is_chain = isinstance(left, App) and left.head in {"@", "neg"}
                is_chain = is_chain or self.is_scaled_matrix(left)
                first = self.write(left) if is_chain else self.within(left, POWER)
                return first + self.gap + self.within(right, POWER)
            case App("T", (inner,)):
                return (
                    self.write(inner) if self.rank(inner) == 1 else rf"{self.base(inner)}^{{\top}}"
                )
            case App("inv", (inner,)):
                return f"{self.base(inner)}^{{-1}}"
            case App("eye", (size,)):
                return rf"\mathbf{{I}}_{{{self.write(size)}}}"
            case App("norm", (inner,)):
                bars = self.fenced(self.write(inner), r"\lVert ", r"\rVert")
                return bars + "_{F}" * (self.rank(inner) == 2)
        return None

    def is_scaled_matrix(self, expr: Expr) -> bool:
        """As `2*X.T` is, which needs no brackets at the start of a matrix product."""
        match expr:
            case App("*", (*scalars, Var() | App("T" | "inv" | "@"))):
                return not any(map(self.rank, scalars))
        return False

    def row(self, vector: Expr) -> str:
        match vector:
            case App("@", (left, right)) if self.rank(left) == 1:
                return self.row(left) + self.gap + self.within(right, POWER)
            case App("neg", (inner,)):
                return "-" + self.row(inner)
            case App("T", (inner,)):
                return self.row(inner)
        return rf"{self.base(vector)}^{{\top}}"

    # Operators and functions

    def operator(self, expr: App) -> str | None:
        write = self.write
        match expr:
            case App("Sum" | "Product" as head, (body, index, low, high)):
                sign = r"\sum" if head == "Sum" else r"\prod"
                return (
                    f"{sign}_{{{write(index)}={write(low)}}}^{{{write(high)}}} {self.operand(body)}"
                )
            case App("Integral", (body, variable, low, high)):
                sign = rf"\int_{{{write(low)}}}^{{{write(high)}}}"
                return rf"{sign} {self.operand(body)} \, \mathrm{{d}}{write(variable)}"
            case App("Limit", (body, variable, at)):
                return rf"\lim_{{{write(variable)} \to {write(at)}}} {self.operand(body)}"
            case App("Subs", (body, variable, at)):
                return self.fenced(write(body), "[", "]") + f"_{{{write(variable)}={write(at)}}}"
            case App("argmin" | "argmax" as head, (body, variable)):
                return rf"\operatorname*{{{head}}}_{{{write(variable)}}} {self.operand(body)}"
            case App("grad" | "hessian" as head, (body, variable)):
                sign = rf"\nabla_{{{write(variable)}}}" + "^{2}" * (head == "hessian")
                return f"{sign} {self.differentiated(body)}"
            case App("diff", (body, target, order)):
                d = (
                    r"\mathrm{d}"
                    if len(expr.names) == 1 and isinstance(body, App | Call)
                    else r"\partial"
                )
                raised = "" if str(order) == "1" else f"^{{{write(order)}}}"
                below = f"{d} {write(target)}{raised}"
                if _is_simple(body):
                    return rf"\frac{{{d}{raised} {write(body)}}}{{{below}}}"
                return rf"\frac{{{d}{raised}}}{{{below}}} {self.differentiated(body)}"
            case App("Piecewise", args):
                rows = (
                    write(value)
                    + (
                        r" & \text{otherwise}"
                        if test == TRUE
                        else rf" & \text{{if }} {write(test)}"
                    )
                    for value, test in zip(args[::2], args[1::2], strict=True)
                )
                return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
            case App("E" | "Var" | "Cov" as head, args):
                name = r"\mathbb{E}" if head == "E" else rf"\operatorname{{{head}}}"
                return name + self.arguments(self.listed(args), "[", "]")
        return None

    def differentiated(self, body: Expr) -> str:
        return self.write(body) if _is_simple(body) else self.fenced(self.write(body), "[", "]")

    def function(self, call: App, bare: bool = True) -> str:
        entry = FUNCTIONS.get(call.head)
        pattern = (
            entry.latex if entry else _OPERATORS.get(call.head, rf"\operatorname{{{call.head}}}")
        )
        if "#1" in pattern:
            write = self.base if pattern.startswith("#1") else self.write
            return re.sub(r"#(\d)", lambda slot: write(call.args[int(slot[1]) - 1]), pattern)
        first = call.args[0]
        if bare and call.head in _NEEDS_NO_BRACKETS and _is_simple(first) and level(first) == ATOM:
            return f"{pattern} {self.write(first)}"
        return pattern + self.arguments(self.listed(call.args))

    # Conditions

    def condition(self, expr: App) -> str | None:
        write = self.write
        match expr:
            case App("in", (member, App("Sym" | "SPD" as kind, (size,)))):
                words = "symmetric" if kind == "Sym" else "symmetric positive definite"
                return rf"{write(member)} \in {write(App('R', (size, size)))} \text{{ {words}}}"
            case App(head, (left, right)) if head in SIGNS:
                return f"{write(left)}{self.gap}{SIGNS[head]} {write(right)}"
            case App(
                "and", (App("<" | "<=", (_, x)) as low, App("<" | "<=" as sign, (y, high)))
            ) if x == y:
                return f"{write(low)} {SIGNS[sign]} {write(high)}"
            case App("and" | "or" as head, parts):
                return rf"{self.gap}\text{{ {head} }} ".join(
                    self.within(p, level(expr)) for p in parts
                )
            case App("not", (App("in", (member, collection)),)):
                return rf"{write(member)} \notin {write(collection)}"
            case App("not", (inner,)):
                return rf"\lnot {self.fenced(write(inner))}"
            case App("forall", (inner, _)):
                return write(inner)
            case App("set", values):
                return self.fenced(self.listed(values), r"\{", r"\}")
            case App("R", sizes):
                return r"\mathbb{R}^{" + r" \times ".join(map(self.operand, sizes)) + "}"
            case App("random", (name,)):
                return rf"{write(name)} \text{{ random}}"
            case App("independent", (name, other)):
                return rf"{write(name)} \text{{ independent of }} {write(other)}"
            case App("function", (name,)):
                return rf"{write(name)} \colon \mathbb{{R}} \to \mathbb{{R}}"
        return None
