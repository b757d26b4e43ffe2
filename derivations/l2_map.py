from derive.derivation import Derivation, cite, expand_log, monotone, unfold

d = Derivation(
    "An L2 penalty is a Gaussian prior",
    """Before seeing any data, believe that each coefficient is Gaussian with mean 0 and variance
    `1/lambda`. By Bayes' rule the posterior is the likelihood times this prior, over an evidence
    `Z` that does not depend on the coefficients. Its mode is the MAP estimate.

    The loss `L` below is the logistic one, but the argument only needs it to be a negative
    log-likelihood.""",
)
d.where("X in R^(n,d)", "w in R^d", "y[i] in {-1, 1}", "lambda > 0", "Z > 0")
d.define("P(x) = 1/(1 + exp(-x))")
d.define("p(y | f) = P(y*f)")
d.define("L(y, f) = log(1 + exp(-y*f))")
d.define("K = (lambda/(2*pi))**(d/2)", "the prior's normalising constant")
d.define("prior(w) = K*exp(-lambda*(w @ w)/2)")
d.define("likelihood(w) = Product(p(y[i] | X[i] @ w), (i, 1, n))")

d.text("The negative logarithm turns the prior into the penalty, and the likelihood into the loss.")
(
    d.chain("-log(prior(w))", name="penalty")
    .rewrite(unfold("prior"))
    .rewrite(expand_log())
    .equals("lambda/2*norm(w)**2 - log(K)", "the squared norm")
)
(
    d.chain("-log(likelihood(w))", name="loss")
    .rewrite(unfold("likelihood"))
    .rewrite(expand_log())
    .equals("Sum(-log(p(y[i] | X[i] @ w)), (i, 1, n))", "take the sign into the sum")
    .rewrite(cite("logistic_loss:likelihood", backwards=True))
)

d.text("So the most probable coefficients are those of least penalised loss.")
(
    d.chain("argmax(likelihood(w)*prior(w)/Z, w)", name="map_estimate")
    .equals("argmax(likelihood(w)*prior(w), w)", "drop a positive factor")
    .rewrite(monotone("-log(_)"), "the negative logarithm is strictly decreasing")
    .equals("argmin(-log(likelihood(w)) - log(prior(w)), w)", "logarithm of a product")
    .rewrite(cite("loss"))
    .rewrite(cite("penalty"))
    .equals("argmin(Sum(L(y[i], X[i] @ w), (i, 1, n)) + lambda/2*norm(w)**2, w)", "drop a constant")
)
