from derive.derivation import Derivation, differentiate, expand_log, unfold

d = Derivation(
    "The Poisson loss",
    """A count `y` is modelled as Poisson. Its rate must be positive, so the score `f` is the
    logarithm of the rate.""",
)
d.where("y >= 0")
d.define("P(y | f) = exp(f)**y*exp(-exp(f))/factorial(y)")
d.define("L(y, f) = exp(f) - y*f")

d.text("The loss is the negative log-likelihood, less a term that the score does not affect.")
(
    d.chain("-log(P(y | f))", name="likelihood")
    .rewrite(unfold("P"))
    .rewrite(expand_log())
    .equals("L(y, f) + log(factorial(y))", "collect the terms in `f`")
)

d.text("The gradient is the predicted count less the observed one, and the loss is convex.")
d.chain("diff(L(y, f), f)", name="gradient").rewrite(unfold("L")).rewrite(differentiate())
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .equals("diff(exp(f) - y, f)", "the gradient")
    .rewrite(differentiate())
    .greater_than("0", "an exponential is positive")
)

d.export("L(y, f)", name="poisson_loss", mean="exp(f)", likelihood=True)
