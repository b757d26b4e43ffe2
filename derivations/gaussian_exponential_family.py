from derive.derivation import Derivation, cancel, cite, differentiate, expand_log, unfold

d = Derivation(
    "The Gaussian distribution as an exponential family",
    """With both its mean and its variance unknown, the Gaussian has two statistics, `y` and `y**2`,
    and a natural parameter for each. Its base measure is a constant.""",
)
d.where("sigma > 0", "eta_1 = mu/sigma**2", "eta_2 = -1/(2*sigma**2)")
d.define("p(y; mu, sigma) = exp(-(y - mu)**2/(2*sigma**2))/(sqrt(2*pi)*sigma)")
d.define("b(y) = 1/sqrt(2*pi)")
d.define("A(eta_1, eta_2) = -eta_1**2/(4*eta_2) - log(-2*eta_2)/2")

d.text("In the usual parameters, the log-partition function is this.")
(
    d.chain("A(eta_1, eta_2)", name="log_partition")
    .rewrite(unfold("A"))
    .equals("mu**2/sigma**4*(sigma**2/2) - log(1/sigma**2)/2", "the natural parameters")
    .rewrite(expand_log())
    .rewrite(cancel())
)

d.text("Multiplying out the square in the density shows the two statistics.")
(
    d.chain("p(y; mu, sigma)", name="family")
    .rewrite(unfold("p"))
    .equals("b(y)*exp(-(y - mu)**2/(2*sigma**2) - log(sigma))", "move `sigma` into the exponent")
    .equals(
        "b(y)*exp(mu/sigma**2*y - 1/(2*sigma**2)*y**2 - (mu**2/(2*sigma**2) + log(sigma)))",
        "multiply out",
    )
    .rewrite(cite("log_partition", backwards=True))
    .equals("b(y)*exp(eta_1*y + eta_2*y**2 - A(eta_1, eta_2))", "the natural parameters")
)

d.text("The derivatives of `A` are the means of `y` and of `y**2`, and then the variance of `y`.")
(
    d.chain("diff(A(eta_1, eta_2), eta_1)", name="mean")
    .rewrite(differentiate())
    .equals("mu", "the natural parameters")
)
(
    d.chain("diff(A(eta_1, eta_2), eta_2)", name="second_moment")
    .rewrite(differentiate())
    .equals("mu**2 + sigma**2", "the natural parameters")
)
(
    d.chain("diff(A(eta_1, eta_2), eta_1, 2)", name="variance")
    .rewrite(differentiate())
    .equals("sigma**2", "the natural parameters")
)
