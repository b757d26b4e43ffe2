"""Read what a user asks to have compiled: a formula, or a loss that a derivation exports."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from derive.codegen.lowering import lower
from derive.codegen.program import Problem
from derive.errors import InputError
from derive.language.claim import Claim, read_domain
from derive.language.expression import ZERO, Expr, Var, walk
from derive.language.parser import parse_expression
from derive.prover import contradictory

if TYPE_CHECKING:
    from derive.derivation import Loss

MAX_NODES, MAX_VARIABLES = 400, 12

# People often hold the other kind of label.
_ADVICE = {
    "y in {-1, 1}": "For labels 0 and 1, pass 2*y - 1, or use derive.losses.cross_entropy",
    "0 <= y, y <= 1": "For labels -1 and 1, pass (y + 1)/2, or use derive.losses.logistic_loss",
}


def names_a_loss(target: str) -> bool:
    """No one compiles a lone variable with a long name, so that is a loss, if perhaps misspelt."""
    return bool(re.fullmatch(r"\w{4,}|.+\.py(:\w+)?", target.strip())) and not target.isdigit()


def read_problem(
    target: str,
    args: Sequence[str] | None = None,
    wrt: str | None = None,
    where: str | Iterable[str] = (),
    *,
    verify: bool = True,
) -> Problem:
    """A loss is refused unless its derivation is proved; `verify=False` is for only comparing."""
    where = [where] if isinstance(where, str) else list(where)
    if not isinstance(target, str):
        raise InputError(f"a formula is given as text, not as {type(target).__name__}")
    if not names_a_loss(target):
        return _of_formula(target, args, wrt, where)
    from derive.derivation import load_loss, require_proved

    loss = load_loss(target.strip())
    if where or tuple(args or loss.args) != loss.args or wrt not in (None, loss.args[-1]):
        raise InputError(f"{loss.name} takes its arguments and conditions from its derivation")
    if verify:
        require_proved(loss)
    return _checked(_of_loss(loss))


def _of_loss(loss: "Loss") -> Problem:
    on_label = ", ".join(str(c) for c in loss.domain.constraints if c.names == {loss.args[0]})
    return Problem(
        loss.name,
        loss.formula,
        loss.args,
        loss.args[-1],
        loss.domain,
        {name: float(default) for name, default in loss.parameters.items()},
        loss.mean,
        loss.likelihood,
        loss.dispersion,
        _ADVICE.get(on_label, ""),
    )


def _of_formula(
    text: str, args: Sequence[str] | None, wrt: str | None, where: list[str]
) -> Problem:
    formula = parse_expression(text)
    domain = Claim(formula, "=", ZERO, read_domain(where), text=text).explicit.domain
    lower(formula)  # refuses a sum now, before its index is taken for an argument
    written = _variables(formula, *domain.conditions)
    if isinstance(args, str):
        args = args.replace(",", " ").split()
    if wrt and "," in wrt:
        raise InputError(
            "derivatives are by one variable: write the formula in terms of one score, as in "
            "h = w - l, and leave the chain rule to your own code or to PyTorch or JAX"
        )
    if args is None:
        wrt = wrt or _default_variable(_variables(formula))
        args = [*(name for name in written if name != wrt), wrt]
    args = [_name(arg) for arg in args]
    if missing := [name for name in written if name not in args]:
        raise InputError(f"the arguments ({', '.join(args)}) leave out {', '.join(missing)}")
    if len(set(args)) < len(args) or not args:
        raise InputError("the arguments must be one or more different names")
    wrt = _name(wrt or args[-1])
    if wrt not in formula.names:
        raise InputError(f"cannot differentiate by {wrt}: it is not a variable of {formula}")
    return _checked(Problem(str(formula), formula, tuple(args), wrt, domain))


def _name(text: str) -> str:
    if not isinstance(variable := parse_expression(text), Var):
        raise InputError(f"{text!r} is not the name of a variable")
    return variable.name


def _variables(*exprs: Expr) -> list[str]:
    """In the order in which they are written."""
    nodes = (node for expr in exprs for node in walk(expr))
    return list(dict.fromkeys(node.name for node in nodes if isinstance(node, Var)))


def _default_variable(names: list[str]) -> str:
    if not names:
        raise InputError("the formula has no variable")
    if len(names) == 1 or "f" in names:
        return "f" if "f" in names else names[0]
    raise InputError(f"say which of {', '.join(names)} to differentiate by (wrt)")


def _checked(problem: Problem) -> Problem:
    if problem.formula.size > MAX_NODES or len(problem.variables) > MAX_VARIABLES:
        limits = f"{MAX_NODES} operations and operands, and {MAX_VARIABLES} variables"
        raise InputError(f"the formula is too large to compile: the limits are {limits}")
    if problem.domain.shapes or problem.domain.random or problem.domain.functions:
        raise InputError("only elementwise formulas compile: write it for one element")
    if problem.wrt in problem.domain.finite_sets:
        raise InputError(f"cannot differentiate by {problem.wrt}, which ranges over a finite set")
    for expr in (problem.formula, *problem.domain.constraints):
        lower(expr)  # refuses what is not elementwise
    if contradictory(problem.domain):
        raise InputError(f"the conditions contradict each other: {problem.where}")
    return problem
