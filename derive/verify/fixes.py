"""Suggested fixes: try small edits, discard most at a glance, and check the rest in full."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derive.errors import InputError
from derive.language.claim import Claim, sequences
from derive.language.definitions import expand
from derive.language.expression import (
    DERIVATIVES,
    ONE,
    ZERO,
    App,
    Expr,
    Path,
    places,
    replace_at,
    target_name,
    walk,
)
from derive.numeric import Counterexample, screen
from derive.verify.decision import judged
from derive.verify.edits import Edit, edits
from derive.verify.probing import Probe, failures
from derive.verify.results import Verdict
from derive.verify.splice import skeleton, spliced

MAX_FIXES = 3
MAX_CHECKED = 8
MAX_SCREENED = 150
MAX_EDITS = 6_000
MAX_NODES = 400
_MARGIN = 0.6  # an edit that costs this much more than one that works is a coincidence


@dataclass(frozen=True)
class Fix:
    """`claim` is `original` with `new` at `path` of its statement; () is the relation itself."""

    original: Claim
    claim: Claim
    path: Path
    new: Expr
    cost: float
    gist: Hashable  # shared by fixes that only respell one another, or loosen the same bound

    @property
    def old(self) -> Expr:
        return dict(places(self.original.statement))[self.path]

    @property
    def text(self) -> str:
        return spliced(self.original, self.path, self.new)


def suggest(claim: Claim, counterexample: Counterexample, keep_left: bool = False) -> list[Fix]:
    """Edits after which the claim is proved, or at least passes the whole numerical search."""
    found: list[Fix] = []
    budget = Budget(allows=lambda edit: not (keep_left and edit.path[:1] == (0,)))
    candidates = mendings(claim, counterexample, budget)
    novel = (fix for fix in candidates if all(fix.gist != earlier.gist for earlier in found))
    for fix in islice(novel, MAX_CHECKED):
        verdict = judged(fix.claim).verdict
        # With no variable, "tested" is one comparison, in which a huge term can hide a small one.
        is_evidence = verdict is Verdict.TESTED and bool(claim.explicit.statement.names)
        if is_evidence or verdict in {Verdict.PROVED, Verdict.CONDITIONAL}:
            found.append(fix)
            budget.cost = min(budget.cost, fix.cost + _MARGIN)
            if len(found) == MAX_FIXES:
                break
    return found


@dataclass
class Budget:
    """Which edits are worth trying. `cost` may be lowered while the search runs."""

    cost: float = 10
    may_repeat: bool = False  # allow an edit after which one side repeats the other
    allows: Callable[[Edit], bool] = bool


def mendings(
    claim: Claim, counterexample: Counterexample, budget: Budget | None = None
) -> Iterator[Fix]:
    """Edits after which the claim holds at a glance, cheapest first. None is proved yet."""
    if claim.statement.size > MAX_NODES:
        return
    budget = budget or Budget()
    probes = failures(claim, counterexample, tries=3)
    seen: set[Hashable] = set()
    for edit in filter(budget.allows, edits(claim)[:MAX_EDITS]):
        if len(seen) == MAX_SCREENED or edit.cost > budget.cost:
            return
        if not (mended := _probed(claim, edit, probes)):
            continue
        form = skeleton(mended.statement)
        if form in seen or (_repeats(mended) and not budget.may_repeat):
            continue
        if _is_trivial(mended, claim, edit):
            continue
        seen.add(form)
        if screen(mended, counterexample):
            values = tuple(probe.digits(mended.explicit.left) for probe in probes) or form
            gist = values if mended.relation == "=" else edit.path[:1]
            yield Fix(claim, mended, edit.path, edit.new, edit.cost, gist)


def _probed(claim: Claim, edit: Edit, probes: list[Probe]) -> Claim | None:
    """The edited claim, if it holds at the probes and makes sense. The second test is slower."""
    statement = replace_at(claim.statement, edit.path, edit.new)
    assert isinstance(statement, App)
    left, right = statement.args
    try:
        unfolded = App(statement.head, tuple(expand(s, claim.definitions) for s in (left, right)))
        if all(probe.holds(unfolded) for probe in probes):
            mended = replace(claim, left=left, relation=statement.head, right=right, text=None)
            return mended if _keeps_meanings(mended.explicit, claim.explicit) else None
    except InputError:
        pass
    return None


def _keeps_meanings(new: Claim, old: Claim) -> bool:
    """Whether each name stands for the same kind of thing as before."""
    known = old.statement.names.union(*(condition.names for condition in old.domain.conditions))
    ranks, old_ranks = (sequences(claim.statement, claim.domain) for claim in (new, old))
    return set(new.domain.conditions) <= set(old.domain.conditions) and all(
        name in known and ranks.get(name) == old_ranks.get(name) for name in new.statement.names
    )


def _repeats(claim: Claim) -> bool:
    """Whether one side only repeats the other. In plain arithmetic, `17*3 = 51` does not."""
    if not claim.left.names and claim.left.size != claim.right.size:
        return False
    return skeleton(claim.left) == skeleton(claim.right)


def _is_trivial(mended: Claim, original: Claim, edit: Edit) -> bool:
    """Whether it holds only because it, or a part of it, no longer says anything."""
    if original.statement.names and not mended.statement.names:
        return True
    if _vacuous_parts(mended.statement) > _vacuous_parts(original.statement):
        return True
    if mended.relation == "=" or not edit.path or ZERO in original.statement.args:
        return False
    # An inequality that now only says that one side is negative and the other positive.
    return screen(replace(mended, left=ZERO)) and screen(replace(mended, right=ZERO))


def _vacuous_parts(statement: Expr) -> int:
    return sum(map(_is_vacuous, walk(statement)))


def _is_vacuous(node: Expr) -> bool:
    match node:
        case App("+", terms):
            forms = set(map(skeleton, terms))
            return len(forms) < len(terms) or any(skeleton(-term) in forms for term in terms)
        case App("*", factors):
            return ZERO in factors or ONE in factors
        case App("**", (base, exponent)):
            return bool({ZERO, ONE} & {base, exponent})
        case App("/", (top, bottom)):
            return top == ZERO or bottom == ONE or skeleton(top) == skeleton(bottom)
        case App("Sum" | "Product" | "Integral", (_, _, low, high)):
            return low == high
        case App("Max" | "Min", (one, other)):
            return one == other
        case App(head, (body, target, *_)) if head in DERIVATIVES:
            return target_name(target) not in body.names
    return False
