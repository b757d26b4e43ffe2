"""What `fit` takes, what it refuses, and what its model does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

import derive

X = np.column_stack([np.arange(8.0), [3, 1, 4, 1, 5, 9, 2, 6]])
Y = np.array([0, 0, 1, 0, 1, 0, 0, 1])
FRAME = pd.DataFrame(X, columns=["age", "dose"])


def spoiled(array, place, value):
    array = array.astype(type(value) if isinstance(value, float) else object)
    array[place] = value
    return array


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (1, 2), (False, True), ("no", "yes")])
def test_any_two_labels(pair):
    model, expected = derive.fit(X, [pair[k] for k in Y]), derive.fit(X, Y)
    scores = expected.intercept + X @ expected.coef
    assert model.predict(X).tolist() == [pair[int(score > 0)] for score in scores]
    assert_allclose(model.predict_proba(X), np.c_[expit(-scores), expit(scores)])


def test_predict_gives_the_mean():
    model = derive.fit([0, 0, 1, 1], [1, 3, 5, 7], "poisson_loss")
    assert_allclose(model.predict([0, 1]), [2, 6])
    with pytest.raises(derive.InputError, match="no probabilities"):
        model.predict_proba([0])


def test_a_parameter_reaches_the_loss():
    wide = derive.fit(X, 10 * Y, "huber_loss", params={"delta": 100})
    assert_allclose(wide.coef, derive.fit(X, 10 * Y, "squared_loss").coef)


@pytest.mark.parametrize(("loss", "l2"), [("logistic_loss", 1), ("huber_loss", 0)])
def test_no_standard_errors_without_a_maximum_of_a_likelihood(loss, l2):
    model = derive.fit(X, Y, loss, l2)
    assert model.stderr is None
    assert "stderr" not in model.summary()


def test_the_model_keeps_no_hold_on_the_data():
    scratch = X.copy()
    model = derive.fit(scratch, Y)
    scratch[:] = 0
    assert_allclose(pickle.loads(pickle.dumps(model)).stderr, derive.fit(X, Y).stderr)


def test_a_frames_columns_are_matched_by_name():
    model = derive.fit(FRAME, Y)
    assert_allclose(model.predict_proba(FRAME[["dose", "age"]]), model.predict_proba(X))
    with pytest.raises(derive.InputError, match="lacks the columns 'age'"):
        model.predict(FRAME[["dose"]])
    with pytest.raises(derive.InputError, match="column 'dose', row 2"):
        model.predict(spoiled(X, (2, 1), np.nan))


def test_names_stay_text_in_both_displays():
    model = derive.fit(FRAME.set_axis(["<b>&", "\x1b[31m"], axis=1), Y)
    assert "<td>&lt;b&gt;&amp;</td>" in model._repr_html_()
    assert "\x1b" not in repr(model)
    assert f"{model.stderr[0]:.6g}" in model.summary()


def test_a_loss_with_its_arguments_swapped_is_refused():
    with pytest.raises(derive.InputError, match="score comes second"):
        derive.fit(X, Y, derive.compile("(f - y)**2", args=["f", "y"], wrt="f"))


def test_the_plot_shows_the_history():
    model = derive.fit(X, Y)
    (line,) = model.plot().axes[0].lines
    assert line.get_ydata()[0] == pytest.approx(model.history[0] - model.history[-1])


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize("loss", ["logistic_loss", "hinge_loss"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_hole_in_a_large_matrix_is_found(binary, l2, loss, form, value):
    X, y = binary(30_000, 6)
    with pytest.raises(derive.InputError, match="X, column 4, row 12345"):
        derive.fit(form(spoiled(X, (12345, 4), value)), y, loss, l2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": FRAME.assign(town="Ulm")}, "column 'town', row 0: 'Ulm' is not a number"),
        ({"X": FRAME.assign(day=pd.Timestamp(0))}, "column 'day' holds datetime"),
        ({"X": np.ma.masked_equal(X, 9)}, "column 1, row 5: the value is missing"),
        ({"X": X * 1j}, "complex"),
        ({"X": X[:0], "y": []}, r"shape \(0, 2\)"),
        ({"X": FRAME, "y": pd.Series(Y)[::-1]}, "same index in different orders"),
        ({"X": sparse.csr_array((8, 5001))}, "more than 5,000 need l2"),
        ({"y": Y[1:]}, r"X has 8 rows, but y has shape \(7,\)"),
        ({"y": spoiled(Y, 3, np.nan)}, "y, row 3: the value is missing"),
        ({"y": ["a"] * 7 + [np.nan]}, "y, row 7: the value is missing"),
        ({"y": spoiled(Y, 5, 2.0)}, "y, row 5: 2.0 is a third class"),
        ({"y": ["a"] * 8}, "only one class, 'a'"),
        ({"sample_weight": Y}, "only one class, 1"),
        ({"y": spoiled(Y, 6, -2.0), "loss": "poisson_loss"}, "y, row 6: -2 is outside the domain"),
        ({"y": 1 - Y, "loss": "gamma_loss"}, "y, row 2: 0 is outside the domain"),
        ({"sample_weight": -Y}, "sample_weight, row 2: -1 is negative"),
        ({"loss": "logistic"}, "did you mean 'logistic_loss'"),
        ({"loss": abs}, "loss must be"),
        ({"loss": "huber_loss", "params": {"detla": 1}}, "did you mean 'delta'"),
        ({"loss": "huber_loss", "params": {"delta": -1}}, "^huber_loss needs delta"),
        ({"loss": "focal_loss", "params": {"gamma": -1}}, "^focal_loss needs gamma"),
        ({"loss": "huber_loss", "params": {"delta": np.nan}}, "delta"),
        ({"l2": -1}, "l2 must be"),
        ({"method": "bfgs"}, "did you mean 'lbfgs'"),
    ],
)
def test_bad_input_names_the_place(changes, message):
    with pytest.raises(derive.InputError, match=message):
        derive.fit(**{"X": X, "y": Y, **changes})
