from derive.derivation import Derivation, differentiate

d = Derivation(
    "The squared hinge loss",
    """Like the hinge loss, it ignores a point whose margin `y*f` is at least 1. Squaring takes away
    the kink, so Newton's method applies.""",
)
d.where("y in {-1, 1}")
d.define("L(y, f) = Max(0, 1 - y*f)**2")

d.text("Short of the margin it is the squared error.")
(
    d.chain("L(y, f)", name="inside", where="y*f <= 1")
    .equals("(1 - y*f)**2", "the larger argument")
    .equals("y**2*(y - f)**2", "take out `y`, since `y**2 = 1`")
    .equals("(f - y)**2", "`y**2 = 1`")
)
(
    d.chain("diff(L(y, f), f)", name="gradient", where="y*f < 1")
    .equals("diff((1 - y*f)**2, f)", "the larger argument")
    .rewrite(differentiate())
    .equals("2*(f - y)", "`y**2 = 1`")
)

d.text("That slope falls to zero at the margin, and it stays zero beyond.")
d.chain("2*(f - y)", name="at_the_margin", where="y*f = 1").equals("0", "here `f = y`")
d.chain("diff(L(y, f), f)", name="beyond", where="y*f > 1").equals("0", "the loss is constant")

d.export("L(y, f)", name="squared_hinge_loss")
