from derive.derivation import (
    Derivation,
    cite,
    differentiate,
    fold,
    multiply_top_and_bottom,
    substitute,
    unfold,
)

d = Derivation(
    "The logistic loss",
    """A model gives the features a score `f`, and the logistic function turns it into the
    probability of a label `y`. The logistic loss charges little when the margin `y*f` is large,
    and grows in a straight line when it is very negative.""",
)
d.where("y in {-1, 1}")
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | f) = P(y*f)")
d.define("L(y, f) = log(1 + exp(-y*f))")

d.text("The loss is the negative logarithm of the probability that the model gave the label.")
(
    d.chain("L(y, f)", name="likelihood")
    .rewrite(unfold("L"))
    .equals("-log(1/(1 + exp(-y*f)))", "the logarithm of a reciprocal")
    .rewrite(fold("P"))
    .rewrite(fold("p"))
)

d.text("The pull on the score is as strong as the probability given to the wrong label.")
(
    d.chain("diff(L(y, f), f)", name="gradient")
    .rewrite(unfold("L"))
    .rewrite(differentiate(), "chain rule")
    .rewrite(multiply_top_and_bottom("exp(y*f)"))
    .equals("-y*P(-y*f)", "definition of `P`")
)

d.text("The second derivative does not depend on the label.")
(
    d.chain("diff(L(y, f), f, 2)", name="hessian")
    .equals("diff(diff(L(y, f), f), f)", "differentiate twice")
    .rewrite(cite("gradient"), at="diff(L(y, f), f)")
    .equals("y**2*P(-y*f)*(1 - P(-y*f))", "chain rule, with the slope of `P`")
    .rewrite(substitute("y**2 = 1"))
    .rewrite(cite("logistic_symmetry:symmetry", backwards=True), at="1 - P(-y*f)")
    .equals("P(f)*P(-f)", "the label only swaps the two factors")
)

d.text("It is positive, so the loss is strictly convex in the score.")
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .rewrite(cite("hessian"))
    .greater_than("0", "both factors are positive")
)

d.export("L(y, f)", name="logistic_loss", mean="sigmoid(f)", likelihood=True)
