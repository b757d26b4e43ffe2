from derive.derivation import Derivation, cite, differentiate, fold, unfold

d = Derivation(
    "The sigmoidal loss",
    """This loss is a smooth step down from 1 to 0, so it follows the count of mistakes more closely
    than a convex loss can. The price is that it is not convex, and a fit may stop at a local
    minimum.""",
)
d.where("y in {-1, 1}")
d.define("P(x) = 1/(1 + exp(-x))")
d.define("S(y, f) = 1/(1 + exp(y*f))")

d.text("It is the probability of the wrong label, so no outlier can cost as much as 1.")
(
    d.chain("S(y, f)", name="bounded")
    .rewrite(unfold("S"))
    .rewrite(fold("P"))
    .rewrite(cite("logistic_symmetry:upper_bound"))
)

d.text("Its slope fades on both sides: an example that is badly wrong is all but given up.")
(
    d.chain("diff(S(y, f), f)", name="gradient")
    .rewrite(unfold("S"))
    .rewrite(differentiate(), "chain rule")
    .equals("-y*(1/(1 + exp(y*f)))*(1 - 1/(1 + exp(y*f)))", "write the square as two factors")
    .rewrite(fold("S"))
)

d.text("Wherever the example is misclassified, the loss curves downwards. It is not convex.")
(
    d.chain("diff(S(y, f), f, 2)", name="not_convex", where="y*f < 0")
    .equals("diff(diff(S(y, f), f), f)", "differentiate twice")
    .rewrite(cite("gradient"), at="diff(S(y, f), f)")
    .equals("-y*(1 - 2*S(y, f))*diff(S(y, f), f)", "product rule")
    .rewrite(cite("gradient"))
    .equals("S(y, f)*(1 - S(y, f))*(1 - 2*S(y, f))", "a label's square is 1")
    .less_than("0", "here the loss is between `1/2` and 1")
)

d.export("S(y, f)", name="sigmoidal_loss")
