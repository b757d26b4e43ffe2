from derive.derivation import (
    Derivation,
    as_exponential,
    both_sides,
    cancel,
    combine_logs,
    common_denominator,
    differentiate,
    expand_exp,
    expand_log,
    multiply_top_and_bottom,
    split_fraction,
    substitute,
    unfold,
)

d = Derivation(
    "The Bernoulli distribution as an exponential family",
    """Why the logistic function, and not some other curve from 0 to 1? A distribution belongs to an
    exponential family if it has the form `b(y)*exp(eta*T(y) - A(eta))`, with a base measure `b`, a
    statistic `T`, a natural parameter `eta` and a log-partition function `A`. A generalised linear
    model makes `eta` linear in the features. For a coin, that choice forces the logistic
    function.""",
)
d.where("y in {0, 1}", "0 < phi < 1")
d.define("p(y; phi) = phi**y*(1 - phi)**(1 - y)")
d.define("b(y) = 1")
d.define("T(y) = y")
d.define("A(eta) = log(1 + exp(eta))")
natural = "eta = log(phi/(1 - phi))"

d.text("The natural parameter is the log-odds. Solving for the probability gives the curve.")
(
    d.equation(natural, name="inverse")
    .rewrite(both_sides("exp(-_)"))
    .rewrite(expand_exp())
    .rewrite(split_fraction())
    .rewrite(both_sides("_ + 1"))
    .iff("phi = 1/(1 + exp(-eta))", "take reciprocals, and swap the sides")
)

d.text("With that parameter, the distribution has the required form.")
(
    d.chain("A(eta)", name="log_partition", where=natural)
    .rewrite(unfold("A"))
    .rewrite(substitute(natural))
    .rewrite(expand_exp())
    .rewrite(common_denominator())
    .rewrite(cancel())
    .rewrite(expand_log())
)
(
    d.chain("p(y; phi)", name="family", where=natural)
    .rewrite(unfold("p"))
    .rewrite(as_exponential())
    .rewrite(expand_log())
    .equals("exp(y*(log(phi) - log(1 - phi)) + log(1 - phi))", "collect the terms in `y`")
    .rewrite(combine_logs(), at="log(phi) - log(1 - phi)")
    .rewrite(substitute("log(phi/(1 - phi)) = eta"))
    .equals("exp(y*eta - A(eta))", "the log-partition function, above")
    .equals("b(y)*exp(eta*T(y) - A(eta))", "definitions of `b` and `T`")
)

d.text("As in every exponential family, the derivatives of `A` are the mean and the variance.")
(
    d.chain("diff(A(eta), eta)", name="mean", where=natural)
    .rewrite(unfold("A"))
    .rewrite(differentiate())
    .rewrite(multiply_top_and_bottom("exp(-eta)"))
    .equals("phi", "the inverse of the log-odds")
    .equals("0*p(0; phi) + 1*p(1; phi)", "the mean of the two outcomes")
)
(
    d.chain("diff(A(eta), eta, 2)", name="variance", where=natural)
    .equals("diff(1/(1 + exp(-eta)), eta)", "the first derivative")
    .equals("1/(1 + exp(-eta))*(1 - 1/(1 + exp(-eta)))", "the slope of the logistic function")
    .rewrite(substitute("1/(1 + exp(-eta)) = phi"), "the inverse of the log-odds")
    .equals("phi**2*(1 - phi) + (1 - phi)**2*phi", "multiply by `phi + (1 - phi)`")
    .equals("(0 - phi)**2*p(0; phi) + (1 - phi)**2*p(1; phi)", "the variance of the two outcomes")
)
