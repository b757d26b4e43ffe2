from derive.derivation import (
    Derivation,
    cite,
    differentiate,
    expand_log,
    fold,
    monotone,
    split_sum,
    unfold,
)

d = Derivation(
    "Least squares and Gaussian noise",
    """Suppose that a measurement `y` is the model's score `f` plus Gaussian noise of a fixed
    standard deviation `sigma`. Then squaring the error is no arbitrary choice.""",
)
d.where("sigma > 0")
d.define("p(y | f) = exp(-(y - f)**2/(2*sigma**2))/(sqrt(2*pi)*sigma)")
d.define("L(y, f) = (f - y)**2/2")
d.define("C = log(sqrt(2*pi)*sigma)")

d.text(
    """Half the squared error is the negative log-likelihood, but for a factor and a term that do
    not depend on the score."""
)
(
    d.chain("-log(p(y | f))", name="likelihood")
    .rewrite(unfold("p"))
    .equals("log(sqrt(2*pi)*sigma) - log(exp(-(y - f)**2/(2*sigma**2)))", "logarithm of a quotient")
    .rewrite(fold("C"))
    .rewrite(expand_log(), "the logarithm undoes the exponential")
    .equals("C + L(y, f)/sigma**2", "definition of `L`")
)

d.text("So for independent examples, greatest likelihood is least squares, whatever `sigma` is.")
(
    d.chain(
        "argmax(Product(p(y[i] | X[i] @ w), (i, 1, n)), w)",
        name="maximum_likelihood",
        where=["X in R^(n,d)", "w in R^d"],
    )
    .rewrite(monotone("-log(_)"), "the negative logarithm is strictly decreasing")
    .equals("argmin(Sum(-log(p(y[i] | X[i] @ w)), (i, 1, n)), w)", "logarithm of a product")
    .rewrite(cite("likelihood"))
    .rewrite(split_sum())
    .equals("argmin(Sum(L(y[i], X[i] @ w), (i, 1, n)), w)", "drop a constant and a positive factor")
)

d.text("The gradient is the error itself.")
d.chain("diff(L(y, f), f)", name="gradient").rewrite(unfold("L")).rewrite(differentiate())

d.export("L(y, f)", name="squared_loss", mean="f", likelihood=True, dispersion=True)
