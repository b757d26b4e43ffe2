"""The symbolic check: a proof, and the conditions that it needs, or else points worth testing.

The way in         scope, relations
The normal form    algebra/
Definedness        definedness, conditions, smoothness
Searches           calculus, bisection, summation, classical; samples steers them
Other subjects     analysis/, arrays/, moments/, extrema
Building trees     derivatives, tidy
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from derive.language.claim import Claim, sequences
from derive.language.domain import Domain
from derive.language.expression import Expr, Var, app
from derive.prover.conditions import fewest, is_sayable
from derive.prover.relations import closed_form, is_empty
from derive.prover.scope import Scope

Point = dict[str, Fraction]

# The laws built into the normal form, by the heads that call for them.
_LAWS = {
    "the laws of exp, log and powers": "exp log sqrt sigmoid softplus logit sinh cosh tanh euler",
    "trigonometric identities": "sin cos tan cot sec csc asin acos atan",
    "identities of the gamma function": "gamma loggamma digamma trigamma beta factorial binomial",
    "the algebra of sums and products": "Sum Product",
}


@dataclass(frozen=True)
class Proof:
    found: bool  # the relation holds wherever both sides are defined
    method: str  # or where the search got stuck
    missing: tuple[Expr, ...] = ()  # for both sides to be defined
    suspects: tuple[Point, ...] = ()
    closed: Claim | None = None  # with proved closed forms for its integrals, limits and series


def prove(claim: Claim, *, thorough: bool = True) -> Proof:
    """`thorough=False` keeps to the decision procedures, and leaves out the searches."""
    claim = claim.explicit
    scope, statement = Scope(claim.domain), claim.statement
    if not (scope.shows if thorough else scope.shows_directly)(statement):
        suspects = tuple(scope.search.suspects)
        return Proof(False, "no method closed it", (), suspects, _closed(claim, scope))
    laws = [law for law, heads in _LAWS.items() if statement.heads & set(heads.split())]
    method = ", ".join(dict.fromkeys([*(laws or ["algebra"]), *scope.search.notes]))
    scope.search.suspects.clear()
    missing = scope.missing(statement)
    suspects = tuple(scope.search.suspects)
    if not all(map(is_sayable, missing)):
        return Proof(False, "could not show that both sides are defined", (), suspects)
    return Proof(True, f"by {method}", fewest(missing, scope), suspects)


def _closed(claim: Claim, scope: Scope) -> Claim | None:
    closed, convergence = closed_form(claim.statement, scope.where_defined(claim.statement))
    if closed == claim.statement:
        return None
    left, right = closed.children
    # A counterexample must give a value to every variable, even one that the closed form has lost.
    lost = claim.statement.names - closed.names - sequences(claim.statement, claim.domain).keys()
    reals = (app("in", Var(name), app("R")) for name in sorted(lost - claim.domain.shapes.keys()))
    return replace(claim, left=left, right=right).assuming(*convergence, *reals)


def contradictory(domain: Domain) -> bool:
    """Whether the domain is proved to be empty."""
    return is_empty(Scope(domain))


def solutions(domain: Domain) -> tuple[Point, ...]:
    """The solver's models of a domain, which may be too thin to hit by chance."""
    scope = Scope(domain)
    is_empty(scope)
    return tuple(scope.search.suspects)
