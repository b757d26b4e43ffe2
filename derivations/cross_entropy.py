from derive.derivation import (
    Derivation,
    cite,
    collect,
    combine_logs,
    differentiate,
    expand,
    expand_log,
    fold,
    multiply_top_and_bottom,
    unfold,
)

d = Derivation(
    "Cross-entropy",
    """With labels 0 and 1, the probability of a label `y` is one formula: the exponents pick the
    factor `P(z)` for a one and the factor `1 - P(z)` for a zero. Its logarithm is simple in the
    score `z`.""",
)
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | z) = P(z)**y*(1 - P(z))**(1 - y)")
d.define("H(y, z) = log(1 + exp(z)) - y*z", "the cross-entropy")

d.text("The complement of the probability has a short form, and the score is the log-odds.")
(
    d.chain("1 - P(z)", name="complement")
    .rewrite(cite("logistic_symmetry:symmetry", backwards=True))
    .rewrite(unfold("P"))
)
(
    d.chain("log(P(z)/(1 - P(z)))", name="log_odds")
    .rewrite(cite("complement"))
    .rewrite(unfold("P"))
    .equals("log((1 + exp(z))/(1 + exp(-z)))", "divide by a fraction")
    .equals("log(exp(z))", "the numerator is `exp(z)` times the denominator")
    .rewrite(expand_log())
)

d.text("These give the log-likelihood of one example, and then of `n` independent ones.")
(
    d.chain("log(p(y | z))", name="one_example")
    .rewrite(unfold("p"))
    .rewrite(expand_log())
    .rewrite(expand())
    .rewrite(collect("y"))
    .rewrite(combine_logs(), at="log(P(z)) - log(1 - P(z))")
    .rewrite(cite("log_odds"))
    .rewrite(cite("complement"))
    .rewrite(expand_log())
)
(
    d.chain("log(Product(p(y[i] | z[i]), (i, 1, n)))", name="log_likelihood")
    .rewrite(expand_log(), "the logarithm of a product is a sum")
    .rewrite(cite("one_example"))
)

d.text(
    """The negative of each term is the cross-entropy. For a label that is 0 or 1 it is the logistic
    loss of the label `2*y - 1`, so the two losses fit the same model."""
)
(
    d.chain("H(y, z)", name="relabelling", where="y in {0, 1}")
    .rewrite(unfold("H"))
    .equals("log(1 + exp(z)) + log(exp(-y*z))", "the logarithm undoes the exponential")
    .rewrite(combine_logs())
    .equals("log(exp(-y*z) + exp((1 - y)*z))", "multiply out")
    .equals("log(1 + exp(-(2*y - 1)*z))", "for either label, one exponent is zero")
)

d.text("Its gradient is the error of the prediction, also for a proportion `y` between 0 and 1.")
(
    d.chain("diff(H(y, z), z)", name="gradient")
    .rewrite(unfold("H"))
    .rewrite(differentiate())
    .rewrite(multiply_top_and_bottom("exp(-z)"))
    .rewrite(fold("P"))
)

d.export("H(y, f)", name="cross_entropy", where="0 <= y <= 1", mean="sigmoid(f)", likelihood=True)
