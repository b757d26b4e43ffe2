from derive.derivation import Derivation, as_exponential, differentiate, expand_log, unfold

d = Derivation(
    "The beta distribution as an exponential family",
    """The beta distribution describes a proportion `y`. Its statistics are `log(y)` and
    `log(1 - y)`, and its two shape parameters serve as the natural ones.""",
)
d.where("0 < y < 1", "a > 0", "c > 0")
d.define("p(y; a, c) = y**(a - 1)*(1 - y)**(c - 1)/beta(a, c)")
d.define("b(y) = 1/(y*(1 - y))")
d.define("A(a, c) = loggamma(a) + loggamma(c) - loggamma(a + c)")

d.text("The log-partition function is the logarithm of the integral that normalises the density.")
(
    d.chain("log(Integral(t**(a - 1)*(1 - t)**(c - 1), (t, 0, 1)))", name="log_partition")
    .equals("log(beta(a, c))", "Euler's integral")
    .rewrite(unfold("beta"), "the beta function by the gamma function")
    .rewrite(expand_log())
    .equals("A(a, c)", "definition of `A`")
)
(
    d.chain("p(y; a, c)", name="family")
    .rewrite(unfold("p"))
    .equals("b(y)*(y**a*(1 - y)**c/beta(a, c))", "take out the base measure")
    .rewrite(as_exponential(), at="y**a*(1 - y)**c/beta(a, c)")
    .rewrite(expand_log())
    .equals("b(y)*exp(a*log(y) + c*log(1 - y) - A(a, c))", "the log-partition function")
)

d.text("Its derivatives are the means of the statistics. This is the mean of `log(y)`.")
(
    d.chain("diff(A(a, c), a)", name="mean_of_log")
    .rewrite(unfold("A"))
    .rewrite(differentiate(), "the digamma function is the slope of the log-gamma function")
)

d.text("The mean of `y` itself is a ratio of two beta functions.")
(
    d.chain("Integral(t*p(t; a, c), (t, 0, 1))", name="mean")
    .equals("Integral(t**a*(1 - t)**(c - 1), (t, 0, 1))/beta(a, c)", "definition of `p`")
    .equals("beta(a + 1, c)/beta(a, c)", "Euler's integral")
    .equals("gamma(a + 1)/gamma(a)*(gamma(a + c)/gamma(a + c + 1))", "cancel `gamma(c)`")
    .equals("a/(a + c)", "the recurrence of the gamma function")
)
