import numpy as np
import pytest


@pytest.fixture
def binary():
    """Make n rows of d correlated columns, with 0/1 labels from a logistic model."""

    def make(n, d, seed=0, intercept=0.3):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((n, d)) + 0.5 * rng.standard_normal((n, 1))
        scores = X @ rng.standard_normal(d) / d**0.5 + intercept
        return X, (rng.logistic(size=n) < scores).astype(int)

    return make
