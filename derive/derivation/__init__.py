"""Derivations as chains of steps: writing them, loading them from files and checking them."""

from derive.derivation.chain import Chain, Equation
from derive.derivation.checking import check, require_proved
from derive.derivation.derivation import Derivation
from derive.derivation.export import Loss, Piece
from derive.derivation.loading import library, load, load_loss, loss_names
from derive.derivation.rules.algebra import (
    cancel,
    collect,
    common_denominator,
    expand,
    factor,
    multiply_top_and_bottom,
    simplify,
    split_fraction,
)
from derive.derivation.rules.calculus import differentiate, split_sum
from derive.derivation.rules.citing import cite
from derive.derivation.rules.jensen import jensen
from derive.derivation.rules.logarithms import (
    as_exponential,
    combine_exps,
    combine_logs,
    expand_exp,
    expand_log,
)
from derive.derivation.rules.moves import rule
from derive.derivation.rules.names import fold, substitute, unfold
from derive.derivation.rules.order import both_sides, monotone, swap_sides

# fmt: off
RULES = (
    unfold, fold, substitute,
    expand, collect, cancel, factor, simplify,
    common_denominator, split_fraction, multiply_top_and_bottom,
    expand_log, combine_logs, expand_exp, combine_exps, as_exponential,
    split_sum, differentiate,
    both_sides, swap_sides, monotone,
    cite, jensen, rule,
)
__all__ = [
    "RULES", "Chain", "Derivation", "Equation", "Loss", "Piece",
    "as_exponential", "both_sides", "cancel", "check", "cite", "collect", "combine_exps",
    "combine_logs", "common_denominator", "differentiate", "expand", "expand_exp", "expand_log",
    "factor", "fold", "jensen", "library", "load", "load_loss", "loss_names", "monotone",
    "multiply_top_and_bottom", "require_proved", "rule", "simplify", "split_fraction", "split_sum",
    "substitute", "swap_sides", "unfold",
]
# fmt: on
