from derive.derivation import Derivation, cite, expand_log, substitute, unfold

d = Derivation(
    "The divergence between two Gaussians",
    """The Kullback-Leibler divergence from `q` to `p` is the mean, under `p`, of the logarithm of
    their ratio. For two Gaussians that logarithm is a quadratic, so only the first two moments of
    `p` are needed.""",
)
d.where("sigma > 0", "tau > 0")
d.define("p(x) = exp(-(x - mu)**2/(2*sigma**2))/(sqrt(2*pi)*sigma)")
d.define("q(x) = exp(-(x - nu)**2/(2*tau**2))/(sqrt(2*pi)*tau)")

(
    d.chain("log(p(x)/q(x))", name="log_ratio")
    .rewrite(expand_log())
    .rewrite(unfold("p", "q"))
    .rewrite(expand_log())
    .equals("log(tau/sigma) - (x - mu)**2/(2*sigma**2) + (x - nu)**2/(2*tau**2)", "cancel")
)
(
    d.chain("Integral(p(x)*(x - c)**2, (x, -oo, oo))", name="second_moment")
    .equals(
        "Integral(p(x)*((x - mu)**2 + 2*(mu - c)*(x - mu) + (mu - c)**2), (x, -oo, oo))",
        "add and subtract `mu` inside the square",
    )
    .equals("sigma**2 + (mu - c)**2", "the variance, the mean and the total mass of `p`")
)
(
    d.chain("Integral(p(x)*log(p(x)/q(x)), (x, -oo, oo))", name="divergence")
    .rewrite(cite("log_ratio"))
    .equals(
        "log(tau/sigma) - Integral(p(x)*(x - mu)**2, (x, -oo, oo))/(2*sigma**2)"
        " + Integral(p(x)*(x - nu)**2, (x, -oo, oo))/(2*tau**2)",
        "linearity; `p` has mass 1",
    )
    .rewrite(cite("second_moment"))
    .rewrite(cite("second_moment"))
    .equals("log(tau/sigma) + (sigma**2 + (mu - nu)**2)/(2*tau**2) - 1/2", "cancel")
)
d.define("D = log(tau/sigma) + (sigma**2 + (mu - nu)**2)/(2*tau**2) - 1/2", "the divergence")

d.text("The divergence is never negative, because a logarithm lies below its tangent at 1.")
(
    d.chain("D", name="not_negative")
    .rewrite(unfold("D"))
    .at_least("log(tau/sigma) + sigma**2/(2*tau**2) - 1/2", "drop a square")
    .equals("(sigma**2/tau**2 - 1 - log(sigma**2/tau**2))/2", "laws of logarithms")
    .at_least("0", "the tangent bound")
)

d.text("Against a standard Gaussian it is the penalty of a variational autoencoder.")
(
    d.chain("D", name="standard", where=["nu = 0", "tau = 1"])
    .rewrite(unfold("D"))
    .rewrite(substitute("nu = 0"))
    .rewrite(substitute("tau = 1"))
    .equals("(mu**2 + sigma**2 - 1 - log(sigma**2))/2", "laws of logarithms")
)
