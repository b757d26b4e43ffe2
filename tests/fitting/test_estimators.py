import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from derive.fitting.estimators import Classifier, Regressor


@pytest.mark.parametrize("estimator", [Classifier(), Regressor()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_grid_search_over_a_pipeline_chooses_as_scikit_learn_does(binary):
    X, y = binary(120, 10)

    def search(estimator, grid):
        pipeline = make_pipeline(StandardScaler(), estimator)
        return GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(X, y)

    ours = search(Classifier(), {"classifier__l2": [0.1, 10, 1000]})
    theirs = search(LogisticRegression(tol=1e-9), {"logisticregression__C": [10, 0.1, 0.001]})
    assert ours.best_index_ == theirs.best_index_
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("loss", ["hinge_loss", "cross_entropy"])
def test_other_binary_losses_predict_the_users_labels(loss):
    classifier = Classifier(loss).fit([[0], [1], [4], [5]], [7, 7, 3, 3])
    assert classifier.predict([[-1], [6]]).tolist() == [7, 3]
    assert hasattr(classifier, "predict_proba") == (loss == "cross_entropy")
