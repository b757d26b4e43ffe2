from derive.derivation import Derivation, differentiate, unfold

d = Derivation(
    "The hinge loss and support vectors",
    """A support vector machine and logistic regression are both linear classifiers. They differ in
    their loss, and above all in what it does with an example that is safely on the right side,
    with a margin `y*f` above 1.""",
)
d.where("y in {-1, 1}")
d.define("H(y, f) = Max(0, 1 - y*f)", "the hinge loss")
d.define("L(y, f) = log(1 + exp(-y*f))", "the logistic loss")

d.text("Beyond the margin, the hinge loss is zero, and so is its slope.")
(
    d.chain("H(y, f)", name="zero_value", where="y*f >= 1")
    .rewrite(unfold("H"))
    .equals("0", "the second argument is not positive")
)
(
    d.chain("diff(H(y, f), f)", name="zero_slope", where="y*f > 1")
    .rewrite(unfold("H"))
    .equals("diff(0, f)", "near this score, the first argument is the larger")
    .rewrite(differentiate())
)

d.text("Inside the margin it pulls with a fixed force.")
(
    d.chain("diff(H(y, f), f)", name="inner_slope", where="y*f < 1")
    .rewrite(unfold("H"))
    .equals("diff(1 - y*f, f)", "near this score, the second argument is the larger")
    .rewrite(differentiate())
)

d.text("The slope of the logistic loss is never zero, however large the margin.")
(
    d.chain("Abs(diff(L(y, f), f))", name="logistic_slope")
    .rewrite(unfold("L"))
    .rewrite(differentiate(), "chain rule")
    .equals("exp(-y*f)/(1 + exp(-y*f))", "a label has size 1")
    .greater_than("0", "an exponential is positive")
)

d.text(
    """The gradient of a summed loss adds up each example's features, weighted by its slope. Under
    the hinge loss an example beyond the margin has no weight: move it a little, or delete it, and
    the optimum stays where it was. Only the examples on or inside the margin hold the boundary in
    place, and they are called the support vectors. Under the logistic loss every example has some
    weight, so the fit depends on them all.

    At the kink, where the margin is exactly 1, the exported loss takes the slope 0."""
)
d.export("H(y, f)", name="hinge_loss")
