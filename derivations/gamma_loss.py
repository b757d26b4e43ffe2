from derive.derivation import Derivation, differentiate, unfold

d = Derivation(
    "The gamma loss",
    """A positive amount `y` is modelled as gamma distributed, with shape `k` and mean `exp(f)`.
    Its spread then grows in proportion to its mean.""",
)
d.where("y > 0", "k > 0")
d.define("p(y | f) = (k*exp(-f))**k*y**(k - 1)*exp(-k*y*exp(-f))/gamma(k)")
d.define("L(y, f) = y*exp(-f) + f")
d.define("C = loggamma(k) - k*log(k) - (k - 1)*log(y)")

d.text("The shape only scales the loss and shifts it, so the best score does not depend on it.")
(
    d.chain("-log(p(y | f))", name="likelihood")
    .rewrite(unfold("p"))
    .equals(
        "-k*(log(k) - f) - (k - 1)*log(y) + k*y*exp(-f) + loggamma(k)",
        "the logarithm of each factor",
    )
    .equals("k*L(y, f) + C", "collect the terms in `f`")
)

d.text("The gradient vanishes where the mean is `y`, and the loss is convex.")
(
    d.chain("diff(L(y, f), f)", name="gradient")
    .rewrite(unfold("L"))
    .rewrite(differentiate())
    .equals("(exp(f) - y)/exp(f)", "use a common denominator")
)
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .equals("diff(1 - y*exp(-f), f)", "the gradient")
    .rewrite(differentiate())
    .greater_than("0", "both factors are positive")
)

d.export("L(y, f)", name="gamma_loss", mean="exp(f)", likelihood=True, dispersion=True)
