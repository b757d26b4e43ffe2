"""Ask the prover about candidates. The search may be wrong about a form; this is what stops it."""

from dataclasses import replace

from derive.codegen.domains import closed_domain
from derive.codegen.forms.candidates import Candidate, meaning
from derive.codegen.program import Problem
from derive.language.expression import Expr, app
from derive.prover.scope import Scope


class Prover:
    def __init__(self, expr: Expr, problem: Problem) -> None:
        self.expr, self.domain = expr, problem.domain.also(*closed_domain(problem))
        self._scope = Scope(self.domain).where_defined(problem.formula)
        self._known: dict[Expr, bool] = {}
        self._proved: dict[Candidate, bool] = {}

    def without_known(self, candidate: Candidate) -> Candidate:
        """Less the conditions that always hold, which code need not test."""
        for condition in candidate.region:
            if condition not in self._known:
                self._known[condition] = condition.size < 40 and self._scope.shows(
                    meaning(condition)
                )
        return replace(candidate, region=tuple(c for c in candidate.region if not self._known[c]))

    def proves(self, candidate: Candidate) -> bool:
        """Whether the form equals the expression all over its region."""
        if candidate not in self._proved:
            scope = Scope(self._scope.domain).assuming(*map(meaning, candidate.region))
            self._proved[candidate] = scope.shows(app("=", meaning(candidate.form), self.expr))
        return self._proved[candidate]
