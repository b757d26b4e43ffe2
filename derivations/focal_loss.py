from derive.derivation import Derivation, unfold

d = Derivation(
    "The focal loss",
    """Let `p(y, f)` be the probability that the logistic model gives to the true label. The focal
    loss weights the logistic loss by a power of the other label's probability, so that the many
    easy examples count for little.""",
)
d.where("y in {-1, 1}", "gamma >= 0")
d.define("p(y, f) = sigmoid(y*f)")
d.define("L(y, f) = -(1 - p(y, f))**gamma*log(p(y, f))")

d.text("With an exponent of zero it is the logistic loss.")
(
    d.chain("L(y, f)", name="logistic", where="gamma = 0")
    .rewrite(unfold("L"))
    .equals("-log(p(y, f))", "the weight is 1")
    .equals("log(1 + exp(-y*f))", "the logarithm of a reciprocal")
)

d.text("The weight moves with the score too, which gives the gradient a second term.")
d.chain("diff(p(y, f), f)", name="slope").equals(
    "y*p(y, f)*(1 - p(y, f))", "the derivative of the logistic function"
)
(
    d.chain("diff(L(y, f), f)", name="gradient")
    .equals(
        "(1 - p(y, f))**gamma*(gamma*log(p(y, f))/(1 - p(y, f)) - 1/p(y, f))*diff(p(y, f), f)",
        "the product and chain rules",
    )
    .equals(
        "y*(1 - p(y, f))**gamma*(gamma*p(y, f)*log(p(y, f)) - (1 - p(y, f)))",
        "put in the slope of `p(y, f)`",
    )
)

d.export("L(y, f)", name="focal_loss", parameters={"gamma": 2}, mean="sigmoid(f)")
