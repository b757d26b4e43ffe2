from derive.derivation import (
    Derivation,
    cancel,
    expand,
    expand_exp,
    expand_log,
    fold,
    split_sum,
    unfold,
)

d = Derivation(
    "Softmax and its cross-entropy",
    """With `K` classes, a model gives each a score `z[k]`, and the softmax turns the scores into
    probabilities. The targets `y[k]` sum to one: usually one of them is 1 and the rest are 0.""",
)
d.define("Z = Sum(exp(z[m]), (m, 1, K))")
d.define("p[k] = exp(z[k])/Z")
d.define("L = -Sum(y[k]*log(p[k]), (k, 1, K))")
targets = "Sum(y[k], (k, 1, K)) = 1"

d.text("The probabilities sum to one, and a shift of all the scores changes none of them.")
(
    d.chain("Sum(p[k], (k, 1, K))", name="total")
    .rewrite(unfold("p"))
    .rewrite(split_sum())
    .equals("1", "the sum is `Z`")
)
(
    d.chain("exp(z[j] - c)/Sum(exp(z[k] - c), (k, 1, K))", name="shift")
    .rewrite(expand_exp())
    .rewrite(split_sum())
    .rewrite(cancel())
    .equals("p[j]", "definition of `p`")
)

d.text("The loss needs no division, and only one logarithm.")
(
    d.chain("L", name="loss", where=targets)
    .rewrite(unfold("L", "p"))
    .rewrite(expand_log())
    .rewrite(expand())
    .rewrite(split_sum())
    .equals("log(Z) - Sum(y[k]*z[k], (k, 1, K))", "the targets sum to one")
)

d.text("As with two classes, its gradient is the error of the prediction.")
(
    d.chain("diff(L, z[j])", name="gradient", where=[targets, "1 <= j <= K"])
    .equals("diff(log(Z) - Sum(y[k]*z[k], (k, 1, K)), z[j])", "the short form of the loss")
    .equals("1/Z*diff(Z, z[j]) - y[j]", "chain rule; one term of the sum varies")
    .equals("exp(z[j])/Z - y[j]", "one term of `Z` varies")
    .rewrite(fold("p"))
)

d.text("The Hessian is the Jacobian of the softmax.")
(
    d.chain("diff(p[i], z[j])", name="jacobian", where=["1 <= i <= K", "1 <= j <= K"])
    .rewrite(unfold("p"))
    .equals("(KroneckerDelta(i, j)*exp(z[i])*Z - exp(z[i])*exp(z[j]))/Z**2", "quotient rule")
    .equals("p[i]*(KroneckerDelta(i, j) - p[j])", "definition of `p`")
)
