from derive.derivation import Derivation, cite, expand, split_sum

d = Derivation(
    "Bias and variance",
    """At a fixed input, the truth is a number `t`, and we observe it with noise `epsilon` of mean
    zero. A model's prediction `F` is random too, because its training data were. Its expected
    squared error falls into three parts.""",
)
d.where("F random", "epsilon random")

d.text("First, the mean squared distance from a number is a variance plus a squared bias.")
(
    d.chain("E[(F - t)**2]", name="estimation")
    .rewrite(expand())
    .rewrite(split_sum())
    .equals("E[F**2] - E[F]**2 + (E[F]**2 - 2*t*E[F] + t**2)", "add and subtract `E[F]**2`")
    .equals("E[F**2] - E[F]**2 + (E[F] - t)**2", "complete the square")
    .equals("Var[F] + (E[F] - t)**2", "definition of the variance")
)

d.text("The noise adds a third part, which no model can remove.")
d.where("F independent of epsilon", "E[epsilon] = 0")
(
    d.chain("E[(F - (t + epsilon))**2]", name="prediction")
    .equals("E[(F - t)**2 - 2*(F - t)*epsilon + epsilon**2]", "multiply out")
    .rewrite(split_sum())
    .equals("E[(F - t)**2] - 2*E[F - t]*E[epsilon] + E[epsilon**2]", "independence")
    .equals("E[(F - t)**2] + Var[epsilon]", "the noise has mean zero")
    .rewrite(cite("estimation"))
)
