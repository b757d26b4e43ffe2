from derive.derivation import Derivation, cite, fold, unfold

d = Derivation(
    "Ridge regression",
    """Least squares with a penalty on the size of the coefficients has a solution in closed form.
    Unlike plain least squares it has exactly one, even with more features than examples.""",
)
d.where("X in R^(n,d)", "y in R^n", "w in R^d", "v in R^d", "lambda > 0")
d.define("J(w) = norm(X @ w - y)**2/2 + lambda/2*norm(w)**2")
d.define("A = X.T @ X + lambda*eye(d)")
d.define("w_star = inv(A) @ X.T @ y")

d.text("The objective is a quadratic, and its gradient is linear.")
(
    d.chain("J(w)", name="quadratic")
    .rewrite(unfold("J"))
    .equals("(X @ w - y) @ (X @ w - y)/2 + lambda/2*(w @ w)", "norms as inner products")
    .equals("(w @ X.T @ X @ w - 2*(y @ X @ w) + y @ y)/2 + lambda/2*(w @ w)", "multiply out")
    .equals("w @ A @ w/2 - y @ X @ w + y @ y/2", "definition of `A`")
)
(
    d.chain("grad(J(w), w)", name="gradient")
    .rewrite(unfold("J"))
    .equals("X.T @ (X @ w - y) + lambda*w", "chain rule")
    .equals("(X.T @ X + lambda*eye(d)) @ w - X.T @ y", "collect the terms in `w`")
    .rewrite(fold("A"))
)

d.text("The matrix `A` is positive definite, and so it has an inverse.")
(
    d.chain("v @ A @ v", name="definite", where="norm(v) > 0")
    .rewrite(unfold("A"))
    .equals("norm(X @ v)**2 + lambda*norm(v)**2", "multiply out")
    .at_least("lambda*norm(v)**2", "a square is not negative")
    .greater_than("0", "both factors are positive")
)

d.text("The gradient vanishes at `w_star`, and any step `v` away from it costs more.")
(
    d.chain("A @ w_star", name="normal_equations")
    .rewrite(unfold("w_star"))
    .equals("X.T @ y", "a matrix times its inverse")
)
(
    d.chain("J(w_star + v) - J(w_star)", name="minimum", where="norm(v) > 0")
    .equals("v @ (A @ w_star - X.T @ y) + v @ A @ v/2", "multiply out the quadratic")
    .equals("v @ A @ v/2", "the normal equations")
    .rewrite(cite("definite"))
)
