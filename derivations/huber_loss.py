from derive.derivation import Derivation, differentiate

d = Derivation(
    "The Huber loss",
    """It is half the squared error up to an error of `delta`, and it goes on in a straight line
    from there. No outlier can then pull on a fit with more than a fixed force.""",
)
d.where("delta > 0")
d.define("Q(r) = r**2/2")
d.define("A(r) = delta*(Abs(r) - delta/2)")
d.define("L(y, f) = Piecewise((Q(f - y), Abs(f - y) <= delta), (A(f - y), True))")

d.text("The two pieces meet, and they meet with the same slope.")
(
    d.chain("A(r)", name="continuity", where="Abs(r) = delta")
    .equals("delta*(delta - delta/2)", "`Abs(r) = delta`")
    .equals("delta**2/2", "subtract")
    .equals("Q(r)", "`r**2 = delta**2`")
)
(
    d.chain("diff(A(r), r)", name="smoothness", where="Abs(r) = delta")
    .equals("delta*sign(r)", "the slope of the absolute value")
    .equals("r", "`Abs(r) = delta`")
    .equals("diff(Q(r), r)", "the slope of the square")
)

d.text("So the gradient is the error, clipped to the size `delta`.")
(
    d.chain("diff(L(y, f), f)", name="near", where="Abs(f - y) < delta")
    .equals("diff((f - y)**2/2, f)", "the first piece")
    .rewrite(differentiate())
)
(
    d.chain("diff(L(y, f), f)", name="far", where="Abs(f - y) > delta")
    .equals("diff(delta*(Abs(f - y) - delta/2), f)", "the second piece")
    .equals("delta*sign(f - y)", "the slope of the absolute value")
)

d.export("L(y, f)", name="huber_loss", parameters={"delta": 1}, mean="f")
