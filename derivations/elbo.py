from derive.derivation import Derivation, cancel, fold, jensen, split_sum, unfold

d = Derivation(
    "The evidence lower bound",
    """A model explains an observation by a hidden variable with `K` values. Let `p[k]` be the joint
    probability of the observation and the value `k`. The evidence `Z` sums these, and its logarithm
    is hard to maximise. Any distribution `q` over the hidden values gives a bound that is
    easier.""",
)
d.where("p[k] > 0", "q[k] > 0", "Sum(q[k], (k, 1, K)) = 1")
d.define("Z = Sum(p[m], (m, 1, K))", "the evidence")
d.define("r[k] = p[k]/Z", "the posterior")
d.define("B = Sum(q[k]*log(p[k]/q[k]), (k, 1, K))", "the bound")

(
    d.chain("log(Z)", name="bound")
    .equals("log(Sum(q[k]*(p[k]/q[k]), (k, 1, K)))", "multiply and divide each term by `q[k]`")
    .rewrite(jensen(concave="log(_)", weights="q[k]"))
    .rewrite(fold("B"))
)

d.text("What the bound leaves out is the divergence between `q` and the posterior.")
(
    d.chain("log(Z) - B", name="gap")
    .rewrite(unfold("B"))
    .equals(
        "Sum(q[k]*log(Z), (k, 1, K)) - Sum(q[k]*log(p[k]/q[k]), (k, 1, K))",
        "the weights sum to one",
    )
    .equals("Sum(q[k]*(log(Z) - log(p[k]/q[k])), (k, 1, K))", "join the sums")
    .equals("Sum(q[k]*log(q[k]/(p[k]/Z)), (k, 1, K))", "laws of logarithms")
    .rewrite(fold("r"))
)

d.text("So the bound is tight when `q` is the posterior. That choice is the E step of EM.")
(
    d.chain("Sum(r[k]*log(p[k]/r[k]), (k, 1, K))", name="tightness")
    .rewrite(unfold("r"))
    .rewrite(cancel())
    .rewrite(split_sum())
    .equals("log(Z)", "the sum is `Z`")
)
