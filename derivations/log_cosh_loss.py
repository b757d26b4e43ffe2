from derive.derivation import Derivation, differentiate, unfold

d = Derivation(
    "The log-cosh loss",
    """It is close to half the squared error for small errors and to the absolute error for large
    ones, as the Huber loss is, but it has derivatives of every order.""",
)
d.define("L(y, f) = log(cosh(f - y))")

d.text("For a large error, the last term below is tiny and the loss is almost a straight line.")
(
    d.chain("log(cosh(r))", name="asymptote")
    .rewrite(unfold("cosh"))
    .equals("log(exp(r)*(1 + exp(-2*r))/2)", "take out `exp(r)`")
    .equals("r - log(2) + log(1 + exp(-2*r))", "the logarithm of each factor")
)

d.text("The gradient lies between -1 and 1, and the loss is convex.")
(
    d.chain("diff(L(y, f), f)", name="gradient")
    .rewrite(unfold("L"))
    .rewrite(differentiate())
    .equals("tanh(f - y)", "the hyperbolic tangent")
)
(
    d.chain("diff(L(y, f), f, 2)", name="convexity")
    .equals("diff(tanh(f - y), f)", "the gradient")
    .equals("1/cosh(f - y)**2", "the derivative of the hyperbolic tangent")
    .greater_than("0", "a square is positive")
)

d.export("L(y, f)", name="log_cosh_loss", mean="f")
