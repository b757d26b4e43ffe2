from derive.derivation import Derivation, cite, differentiate, fold, multiply_top_and_bottom, unfold

d = Derivation(
    "The logistic function",
    """The logistic function turns any real score into a probability. Three facts about it do
    nearly all the work in logistic regression: its symmetry, its range and its slope.""",
)
d.define("P(x) = 1/(1 + exp(-x))")

d.text("Changing the sign of the score gives the probability of the other outcome.")
(
    d.chain("P(-x)", name="symmetry")
    .rewrite(unfold("P"))
    .rewrite(multiply_top_and_bottom("exp(-x)"))
    .equals("(1 + exp(-x) - 1)/(1 + exp(-x))", "add and subtract 1 in the numerator")
    .equals("1 - 1/(1 + exp(-x))", "split the fraction")
    .rewrite(fold("P"))
)

d.text("Its values lie strictly between 0 and 1, so neither outcome is ever ruled out.")
(
    d.chain("P(x)", name="lower_bound")
    .rewrite(unfold("P"))
    .greater_than("0", "an exponential is positive")
)
(
    d.chain("P(x)", name="upper_bound")
    .equals("1 - (1 - P(x))", "add and subtract 1")
    .rewrite(cite("symmetry", backwards=True), at="1 - P(x)")
    .rewrite(cite("lower_bound"))
)

d.text("Its slope can be had from its value, with no further exponential to compute.")
(
    d.chain("diff(P(x), x)", name="derivative")
    .rewrite(unfold("P"))
    .rewrite(differentiate(), "chain rule")
    .equals("1/(1 + exp(-x))*(exp(-x)/(1 + exp(-x)))", "write the square as two factors")
    .equals("1/(1 + exp(-x))*(1 - 1/(1 + exp(-x)))", "add and subtract 1 in the numerator")
    .rewrite(fold("P"))
)
