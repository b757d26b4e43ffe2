from dataclasses import replace

import pytest

from derive.language.claim import read_claim
from derive.numeric import search
from derive.prover.arrays.calculus import derivative

WHERE = ["X in R^(n,d)", "A in R^(d,d)", "u, w in R^d", "y in R^n"]


def carried_out(text):
    claim = read_claim(f"{text} = 0", WHERE)
    return claim, derivative(claim.left, claim.domain.shapes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("grad(total(softplus(X @ w) - y*(X @ w)), w)", "X.T @ (sigmoid(X @ w) - y)"),
        ("grad(norm(X @ w - y)**2/2 + c/2*norm(w)**2, w)", "X.T @ (X @ w - y) + c*w"),
        ("hessian(norm(X @ w - y)**2/2 + c/2*norm(w)**2, w)", "X.T @ X + c*eye(d)"),
        ("hessian(Sum(exp(X[i] @ w), (i, 1, n)), w)", "X.T @ diag(exp(X @ w)) @ X"),
        ("grad(log(det(A)), A)", "inv(A).T"),
    ],
)
def test_a_derivative_reads_as_in_a_textbook(text, expected):
    assert str(carried_out(text)[1]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "grad(u @ softmax(A @ w), w)",
        "grad(logsumexp(X @ w)*norm(w), w)",
        "grad(trace(inv(A) @ A.T @ diag(u)), A)",
        "grad(total(tanh(X @ A)*X), X)",
        "grad(Sum(w[i]**2*A[i, 1]*i, (i, 1, d)), w)",
        "hessian(y @ sin(X @ w + c), w)",
        "diff(inv(A + c*A.T) @ u, c, 2)",
        "diff(det(A @ A), A[1, 1])",
    ],
)
def test_a_derivative_agrees_with_power_series(text):
    claim, result = carried_out(text)
    findings = search(replace(claim, right=result, text=None), thorough=False)
    assert findings.points
    assert findings.counterexample is None


def test_an_outer_product_cannot_be_written_in_a_claim():
    assert carried_out("grad(u @ A @ w, A)")[1] is None
