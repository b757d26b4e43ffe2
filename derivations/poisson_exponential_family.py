from derive.derivation import (
    Derivation,
    combine_exps,
    differentiate,
    expand_exp,
    expand_log,
    fold,
    substitute,
    unfold,
)

d = Derivation(
    "The Poisson distribution as an exponential family",
    """A count `y` with rate `lambda` has the count itself as its statistic. The natural parameter
    is the logarithm of the rate, which is why Poisson regression predicts the exponential of a
    linear score.""",
)
d.where("y in Z", "y >= 0", "lambda > 0")
d.define("p(y; lambda) = lambda**y*exp(-lambda)/factorial(y)")
d.define("b(y) = 1/factorial(y)")
d.define("A(eta) = exp(eta)")
d.where("eta = log(lambda)")

(
    d.chain("p(y; lambda)", name="family")
    .rewrite(unfold("p"))
    .equals("b(y)*exp(y*log(lambda))*exp(-lambda)", "write the power as an exponential")
    .rewrite(combine_exps())
    .equals("b(y)*exp(eta*y - exp(eta))", "the natural parameter")
    .rewrite(fold("A"), at="exp(eta)")
)

d.text("The function `A` is the logarithm of the sum that makes the probabilities add up to one.")
(
    d.chain("log(Sum(b(k)*exp(eta*k), (k, 0, oo)))", name="log_partition")
    .equals("log(Sum(exp(eta)**k/factorial(k), (k, 0, oo)))", "definition of `b`")
    .equals("log(exp(exp(eta)))", "the exponential series")
    .rewrite(expand_log())
    .rewrite(fold("A"))
)

d.text("It is its own derivative, so the mean and the variance are both the rate.")
(
    d.chain("diff(A(eta), eta)", name="mean")
    .rewrite(differentiate())
    .rewrite(substitute("eta = log(lambda)"))
    .rewrite(expand_exp())
)
(
    d.chain("diff(A(eta), eta, 2)", name="variance")
    .rewrite(differentiate())
    .rewrite(substitute("eta = log(lambda)"))
    .rewrite(expand_exp())
)
