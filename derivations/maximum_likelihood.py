from derive.derivation import Derivation, cite, combine_logs, expand_exp, monotone, split_sum

d = Derivation(
    "Least loss is greatest likelihood",
    """Take `n` independent examples, with labels `y[i]` and with features `X[i]` in the rows of a
    matrix. A linear model scores an example by the inner product of its features with `beta`.
    Minimising the summed logistic loss looks like a choice of convenience, but it picks the very
    coefficients that make the observed labels most probable.""",
)
d.where("X in R^(n,d)", "beta in R^d", "y[i] in {-1, 1}")
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | f) = P(y*f)")
d.define("L(y, f) = log(1 + exp(-y*f))")

d.text(
    """A strictly increasing function of an objective has its minima in the same places, and a
    strictly decreasing one has its maxima there. The two sets below are equal even when they are
    empty, as they are if some `beta` separates the classes."""
)
(
    d.chain("argmin(Sum(L(y[i], X[i] @ beta), (i, 1, n)), beta)", name="maximum_likelihood")
    .rewrite(cite("logistic_loss:likelihood"))
    .rewrite(split_sum(), "take the sign out of the sum")
    .rewrite(monotone("-_"), "negation is strictly decreasing")
    .rewrite(combine_logs(), "a sum of logarithms is the logarithm of a product")
    .rewrite(monotone("exp(_)"), "the exponential is strictly increasing")
    .rewrite(expand_exp(), "the exponential undoes the logarithm")
)
