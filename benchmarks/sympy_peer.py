"""What SymPy says of a claim, given each condition that fits an assumption on a symbol."""

import time

import sympy
from sympy.core.random import seed

from derive.language.claim import read_claim
from derive.language.expression import App, Num
from derive.language.symbolic import to_sympy

SIGNS = {"<": "negative", "<=": "nonpositive", ">": "positive", ">=": "nonnegative"}
SIGNS |= {"=": "zero", "!=": "nonzero"}


def by_simplify(left, relation, right):
    rest = sympy.simplify(left - right)
    if isinstance(rest, sympy.MatrixExpr):
        return rest.is_ZeroMatrix or None
    answer = getattr(rest, f"is_{SIGNS[relation]}")
    if answer is None and relation != "=":
        simplified = sympy.simplify(sympy.Rel(left, right, relation))
        return {sympy.true: True, sympy.false: False}.get(simplified)
    return answer


def by_equals(left, relation, right):
    return left.equals(right) if relation == "=" else None


def converted(side, domain):
    """The bridge gives signs to symbols; sequences get theirs here."""
    result = to_sympy(side, domain)
    for condition in domain.constraints:
        match condition:
            case App("forall", (App(">" | ">=" as sign, (App("index", (name, *_)), Num(0))), _)):
                signed = sympy.IndexedBase(str(name), **{SIGNS[sign]: True})
                result = result.xreplace({sympy.IndexedBase(str(name), real=True): signed})
    return result.doit()


def judge(job):
    """The verdict, and the processor time that SymPy took."""
    method, case = job
    claim = read_claim(case["claim"], case["where"]).explicit
    seed(0)
    start = time.process_time()
    try:
        left, right = (converted(side, claim.domain) for side in claim.statement.args)
        answer = method(left, claim.relation, right)
    except Exception:  # SymPy gives up in many ways
        answer = None
    return {True: "proved", False: "refuted"}.get(answer, "unknown"), time.process_time() - start
