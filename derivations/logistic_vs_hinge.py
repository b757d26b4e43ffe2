from derive.derivation import Derivation, both_sides, cite, expand, fold, jensen, unfold

d = Derivation(
    "The logistic loss beside the hinge loss",
    """What a classifier should keep small is the count of its mistakes, but that has no useful
    gradient. Both losses stand in for it. Here each is a function of the margin `m`, the label
    times the score.""",
)
d.define("Z(m) = Piecewise((1, m <= 0), (0, True))", "the 0-1 loss")
d.define("H(m) = Max(0, 1 - m)", "the hinge loss")
d.define("L(m) = log(1 + exp(-m))", "the logistic loss")

d.text("Both bound the 0-1 loss from above, the logistic loss when it is taken in base 2.")
(
    d.chain("Z(m)", name="hinge_bound")
    .rewrite(unfold("Z"))
    .at_most("Max(0, 1 - m)", "on a mistake, the second argument is at least 1")
    .rewrite(fold("H"))
)
(
    d.chain("Z(m)", name="logistic_bound")
    .equals("Piecewise((log(2), m <= 0), (0, True))/log(2)", "definition of `Z`")
    .at_most("log(1 + exp(-m))/log(2)", "on a mistake, the exponential is at least 1")
    .rewrite(fold("L"))
)

d.text(
    """They differ in what they teach. Let the label be 1 with probability `p`, and ask which score
    has the least expected loss."""
)
d.where("0 < p < 1")
d.define("R(f) = p*L(f) + (1 - p)*L(-f)", "the expected logistic loss")
d.define("S(f) = p*H(f) + (1 - p)*H(-f)", "the expected hinge loss")

d.text("For the logistic loss it is the log-odds, from which `p` can be read back.")
(
    d.chain("R(logit(p)) - R(f)", name="logistic_optimum")
    .equals("-p*log(p) - (1 - p)*log(1 - p) - R(f)", "the loss at the log-odds is the entropy")
    .equals("p*log(sigmoid(f)/p) + (1 - p)*log(sigmoid(-f)/(1 - p))", "gather the logarithms")
    .rewrite(jensen(concave="log(_)", weights=["p", "1 - p"]))
    .equals("log(1)", "the symmetry of the logistic function")
    .equals("0", "the logarithm of 1")
)
d.text("No other score does as well, since the slope vanishes only there.")
(
    d.chain("diff(R(f), f)", name="slope")
    .equals("-p*sigmoid(-f) + (1 - p)*sigmoid(f)", "chain rule")
    .equals("-p*(1 - sigmoid(f)) + (1 - p)*sigmoid(f)", "the symmetry of the logistic function")
    .rewrite(expand())
)
(
    d.equation("diff(R(f), f) = 0", name="only_optimum")
    .rewrite(cite("slope"))
    .rewrite(both_sides("_ + p"))
    .iff("f = logit(p)", "the log-odds invert the logistic function")
)

d.text("For the hinge loss it is the sign of `2*p - 1`, which only says which label is likelier.")
(
    d.chain("S(f)", name="hinge_optimum")
    .rewrite(unfold("S", "H"))
    .at_least("Min(p, 1 - p)*(Max(0, 1 - f) + Max(0, 1 + f))", "use the smaller weight twice")
    .at_least("2*Min(p, 1 - p)", "each maximum is at least its second argument")
    .equals("S(sign(2*p - 1))", "try `p` below, at and above one half")
)
d.text(
    """Every `p` above one half leads to the same score. That is why a support vector machine gives
    decisions, and logistic regression gives probabilities as well."""
)
