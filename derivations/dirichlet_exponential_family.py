from derive.derivation import Derivation, as_exponential, cite, expand_log, unfold

d = Derivation(
    "The Dirichlet distribution as an exponential family",
    """The Dirichlet distribution extends the beta distribution to `K` proportions that sum to one.
    The statistics are their logarithms, and the natural parameters are the `alpha[k]`. Nothing
    below depends on the value of `K`.""",
)
d.where("y[k] > 0", "alpha[k] > 0")
d.define("s = Sum(alpha[k], (k, 1, K))")
d.define("Z = Product(gamma(alpha[k]), (k, 1, K))/gamma(s)", "the normalising constant")
d.define("p = Product(y[k]**(alpha[k] - 1), (k, 1, K))/Z", "the density")
d.define("b = 1/Product(y[k], (k, 1, K))")
d.define("A = Sum(loggamma(alpha[k]), (k, 1, K)) - loggamma(s)")

(
    d.chain("log(Z)", name="log_partition")
    .rewrite(unfold("Z"))
    .rewrite(expand_log())
    .equals("A", "definition of `A`")
)
(
    d.chain("p", name="family")
    .rewrite(unfold("p"))
    .equals("b*(Product(y[k]**alpha[k], (k, 1, K))/Z)", "take out the base measure")
    .rewrite(as_exponential(), at="Product(y[k]**alpha[k], (k, 1, K))/Z")
    .rewrite(expand_log())
    .rewrite(cite("log_partition"))
)

d.text("The derivative of `A` by one parameter is the mean of the logarithm of that proportion.")
(
    d.chain("diff(A, alpha[j])", name="mean_of_log", where="1 <= j <= K")
    .rewrite(unfold("A"))
    .equals(
        "diff(loggamma(alpha[j]), alpha[j]) - digamma(s)*diff(s, alpha[j])",
        "one term of the sum varies; chain rule",
    )
    .equals("digamma(alpha[j]) - digamma(s)", "the total has slope 1")
)
