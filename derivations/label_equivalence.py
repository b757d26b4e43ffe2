from derive.derivation import Derivation, both_sides, cancel, cite, expand_log, fold, unfold

d = Derivation(
    "Two ways to label two classes",
    """Logistic regression is written with labels 0 and 1 in some books, and with labels `-1` and
    `1` in others. Both give a label a probability through the logistic function of a score `z`,
    which is usually linear in the features. They are one model.""",
)
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | z) = y*P(z) + (1 - y)*(1 - P(z))", "labels 0 and 1")
d.define("q(g | z) = P(g*z)", "labels `-1` and `1`")
symmetry = cite("logistic_symmetry:symmetry")

d.text("The label `2*y - 1` of the second model is as probable as the label `y` of the first.")
(
    d.chain("q(2*y - 1 | z)", name="agreement", where="y in {0, 1}")
    .rewrite(unfold("q"))
    .equals("y*P(z) + (1 - y)*P(-z)", "try both labels")
    .rewrite(symmetry, at="P(-z)")
    .rewrite(fold("p"))
)

d.text("In each model the two probabilities sum to one.")
d.chain("p(1 | z) + p(0 | z)", name="first_total").rewrite(unfold("p")).rewrite(cancel())
(
    d.chain("q(1 | z) + q(-1 | z)", name="second_total")
    .rewrite(unfold("q"))
    .rewrite(symmetry, at="P(-z)")
    .rewrite(cancel())
)

d.text("Each picks the more probable label, and so each decides by the sign of the score.")
(
    d.equation("p(1 | z) > p(0 | z)", name="first_decision")
    .rewrite(unfold("p"))
    .iff("P(z) > 1/2", "add `P(z)` to both sides, and halve them")
    .rewrite(unfold("P"))
    .iff("1 + exp(-z) < 2", "take reciprocals of positive numbers")
    .rewrite(both_sides("_ - 1"))
    .rewrite(both_sides("log(_)"))
    .rewrite(expand_log())
    .rewrite(both_sides("-_"))
)
(
    d.equation("q(1 | z) > q(-1 | z)", name="second_decision")
    .rewrite(unfold("q"))
    .rewrite(symmetry, at="P(-z)")
    .iff("P(z) > 1/2", "add `P(z)` to both sides, and halve them")
    .iff("z > 0", "as before")
)
