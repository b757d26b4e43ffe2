from derive.derivation import Derivation, differentiate, fold, unfold

d = Derivation(
    "The probit loss",
    """The label is the sign of the score `f` plus standard normal noise. The label `y` then has
    probability `Phi(y*f)`, where `Phi(x)` is the normal distribution function.""",
)
d.define("Phi(x) = (1 + erf(x/sqrt(2)))/2")
d.define("phi(x) = exp(-x**2/2)/sqrt(2*pi)")

d.text("The probabilities of the two labels add up to one.")
(
    d.chain("Phi(-x)", name="symmetry")
    .rewrite(unfold("Phi"))
    .equals("(1 - erf(x/sqrt(2)))/2", "the error function is odd")
    .equals("1 - (1 + erf(x/sqrt(2)))/2", "add and subtract a half")
    .rewrite(fold("Phi"))
)

d.text("The derivative of the distribution function is the density.")
(
    d.chain("diff(Phi(x), x)", name="density")
    .rewrite(unfold("Phi"))
    .rewrite(differentiate())
    .equals("phi(x)", "collect the constants")
)

d.where("y in {-1, 1}")
d.define("L(y, f) = -log(Phi(y*f))")
d.text(
    """The slope of the loss is a density over a probability. For a confident mistake both
    underflow, though their ratio is only about `Abs(f)`."""
)
(
    d.chain("diff(L(y, f), f)", name="gradient")
    .rewrite(unfold("L"))
    .equals("-diff(Phi(y*f), f)/Phi(y*f)", "the derivative of a logarithm")
    .equals("-y*phi(y*f)/Phi(y*f)", "the chain rule")
)

d.export("L(y, f)", name="probit_loss", mean="Phi(f)", likelihood=True)
