from derive.derivation import Derivation, differentiate, unfold

d = Derivation(
    "The exponential loss",
    """This is the loss that AdaBoost minimises. It grows exponentially with the size of a mistake,
    so a few wrong labels can rule a fit.""",
)
d.where("y in {-1, 1}")
d.define("L(y, f) = exp(-y*f)")

d.chain("diff(L(y, f), f)", name="gradient").rewrite(unfold("L")).rewrite(differentiate())
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .equals("diff(-y*exp(-y*f), f)", "the gradient")
    .rewrite(differentiate())
    .equals("exp(-y*f)", "`y**2 = 1`")
    .greater_than("0", "an exponential is positive")
)

d.text(
    """If the label is 1 with probability `p`, the expected loss is least where its slope is zero.
    The score is then half the log-odds."""
)
d.where("0 < p < 1")
d.define("R(f) = p*L(1, f) + (1 - p)*L(-1, f)")
d.chain("diff(R(f), f)", name="slope").equals("(1 - p)*exp(f) - p*exp(-f)", "term by term")
(
    d.equation("(1 - p)*exp(f) - p*exp(-f) = 0", name="probability")
    .iff("1 - p = p*exp(-2*f)", "divide by `exp(f)`")
    .iff("p = 1/(1 + exp(-2*f))", "solve for `p`")
)

d.export("L(y, f)", name="exponential_loss", mean="sigmoid(2*f)")
