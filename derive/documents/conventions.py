"""What notation means by custom, where the document does not say."""

from derive.documents.definitions import DENSITIES
from derive.language.expression import ONE, App, Call, Expr, Var, app, occurrences
from derive.language.latex.drafts import rewritten, unplaced
from derive.language.latex.subscripts import with_deltas
from derive.language.meaning import formula

_NORMAL = "exp(-(a - b)**2/(2*c))/sqrt(2*pi*c)"
_FUNCTIONS = {
    ("sigma", 1): "sigmoid(a)",
    ("psi", 1): "digamma(a)",
    ("Phi", 1): "(1 + erf(a/sqrt(2)))/2",
    ("ReLU", 1): "Max(a, 0)",
    ("relu", 1): "Max(a, 0)",
    ("B", 2): "beta(a, b)",
    ("C", 2): "binomial(a, b)",
    ("N", 3): _NORMAL,
    ("N_cal", 3): _NORMAL,
}


def by_custom(expr: Expr) -> Expr:
    """With σ as the sigmoid, a bar as a mean, δ as Kronecker's, and so on."""
    means = {
        f"{entry.args[0]}_bar": app("Sum", entry, *total.args[1:]) / total.args[3]
        for total in occurrences(expr, "Sum")
        if total.args[2:3] == (ONE,) and len(total.args) == 4
        for entry in occurrences(total, "index")
        if entry.args[1:] == total.args[1:2]
    }

    def change(node: Expr) -> Expr:
        match node:
            case Var(name) if name in means:
                return unplaced(means[name])
            case Call(name, arguments, primes) if text := _FUNCTIONS.get((name, len(arguments))):
                values = dict(zip("abc", arguments, strict=False))
                return formula(f"diff({text}, a, {primes})" if primes else text, **values)
        return node

    return with_deltas(rewritten(expr, change))


def by_joint_probabilities(expr: Expr) -> Expr:
    """`p(a | b)` as `p(a, b)/p(b)`, which gives the product rule and Bayes' theorem."""

    def joint(name: str, events: list[Expr]) -> Expr:
        return Call(name, tuple(sorted(set(events), key=str)))

    def change(node: Expr) -> Expr:
        if not (isinstance(node, Call) and node.name in DENSITIES and node.args):
            return node
        labels = node.labels or ("",) * len(node.args)
        events = [
            App("=", (Var(label), unplaced(value))) if label else unplaced(value)
            for label, value in zip(labels, node.args, strict=True)
        ]
        bar = next((k + 1 for k, mark in enumerate(node.marks) if mark != ","), None)
        whole = joint(node.name, events)
        return whole / joint(node.name, events[bar:]) if bar else whole

    return rewritten(expr, change)
