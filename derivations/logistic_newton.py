from derive.derivation import Derivation, cite, fold, unfold

d = Derivation(
    "Newton's method for logistic regression",
    """The rows of `X` are the features of `n` examples, and `y` holds their labels, 0 or 1. The
    objective `J` is the summed cross-entropy of the scores `X @ w`. Functions of a vector act on
    each of its entries.""",
)
d.where("X in R^(n,d)", "y in R^n", "w in R^d", "v in R^d")
d.define("J = Sum(log(1 + exp(X[i] @ w)) - y[i]*(X[i] @ w), (i, 1, n))")
d.define("p = sigmoid(X @ w)", "the predicted probabilities")
d.define("W = diag(p*(1 - p))", "their variances")
d.define("z = X @ w + inv(W) @ (y - p)", "the working response")

d.text("The gradient weights each example's features by the error of its prediction.")
(
    d.chain("grad(J, w)", name="gradient")
    .rewrite(unfold("J"))
    .equals("Sum((sigmoid(X[i] @ w) - y[i])*X[i], (i, 1, n))", "chain rule")
    .equals("Sum((p[i] - y[i])*X[i], (i, 1, n))", "definition of `p`")
    .equals("X.T @ (p - y)", "a weighted sum of the rows")
)
(
    d.chain("hessian(J, w)", name="hessian")
    .equals("hessian(Sum(log(1 + exp(X[i] @ w)), (i, 1, n)), w)", "a linear term has no curvature")
    .equals("X.T @ diag(p*(1 - p)) @ X", "chain rule, with the slope of the logistic function")
    .rewrite(fold("W"))
)

d.text("The Hessian is positive semidefinite, so the objective is convex.")
(
    d.chain("v @ hessian(J, w) @ v", name="convexity")
    .rewrite(cite("hessian"))
    .equals("(X @ v) @ W @ (X @ v)", "regroup")
    .equals("Sum(p[i]*(1 - p[i])*(X[i] @ v)**2, (i, 1, n))", "`W` is diagonal")
    .at_least("0", "no term is negative")
)

d.text(
    """Where the Hessian is invertible, one Newton step solves a least-squares problem with the
    response `z` and the weights `W`. Repeating it is called iteratively reweighted least
    squares."""
)
(
    d.chain("w - inv(hessian(J, w)) @ grad(J, w)", name="step", where="det(X.T @ W @ X) != 0")
    .rewrite(cite("hessian"))
    .rewrite(cite("gradient"))
    .equals("inv(X.T @ W @ X) @ (X.T @ W @ X @ w + X.T @ (y - p))", "take out the inverse")
    .equals("inv(X.T @ W @ X) @ X.T @ W @ (X @ w + inv(W) @ (y - p))", "take out `X.T @ W`")
    .rewrite(fold("z"))
)
