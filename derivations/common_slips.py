from derive.derivation import Derivation, as_exponential, expand_exp, substitute

d = Derivation(
    "Three common slips",
    """Each of these mistakes is in a published derivation of logistic regression, and each is easy
    to read past. Here every one is refuted at a point, and then put right. The score is `z`.""",
)
d.where("y in {0, 1}")
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | z) = Piecewise((P(z), y = 1), (1 - P(z), True))")

d.text("The probability of a zero is the complement of the probability of a one, not of its own.")
d.slip(
    "log(p(y | z)) = y*log(p(y=1 | z)) + (1 - y)*log(1 - p(y=0 | z))",
    "The complement is taken twice",
)
(
    d.chain("log(p(y | z))", name="complement")
    .equals("y*log(p(y=1 | z)) + (1 - y)*log(p(y=0 | z))", "the label picks one term")
    .equals("y*log(p(y=1 | z)) + (1 - y)*log(1 - p(y=1 | z))", "the two probabilities sum to one")
)

d.text("An exponent of zero makes a factor 1, which drops out of a product but not out of a sum.")
d.slip("p(y | z) = p(y=1 | z)**y + p(y=0 | z)**(1 - y)", "The two factors are added")
(
    d.chain("p(y | z)", name="product")
    .rewrite(as_exponential())
    .equals("exp(y*log(p(y=1 | z)) + (1 - y)*log(p(y=0 | z)))", "the label picks one term")
    .rewrite(expand_exp())
)

d.text("Large log-odds must mean a probability near 1, so the exponent needs its minus sign.")
d.where("0 < phi < 1", "eta = log(phi/(1 - phi))")
d.slip("phi = 1/(1 + exp(eta))", "The sign is lost in solving for `phi`")
(
    d.chain("phi", name="inverse")
    .equals("1/(1 + (1 - phi)/phi)", "the denominator is `1/phi`")
    .equals("1/(1 + exp(-log(phi/(1 - phi))))", "the exponential undoes the logarithm")
    .rewrite(substitute("log(phi/(1 - phi)) = eta"))
)
