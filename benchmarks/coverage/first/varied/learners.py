"""Small NumPy learners, since the checks in scikit-learn's own would take most of the benchmark's time."""

import numpy as np
from scipy import special
from scipy.spatial import distance
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin


class Classifier(ClassifierMixin, BaseEstimator):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class NaiveBayes(Classifier):
    """Gaussian naive Bayes, on all columns or some."""

    def __init__(self, columns=slice(None)):
        self.columns = columns

    def fit(self, X, y):
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        parts = [X[y == label][:, self.columns] for label in self.classes_]
        self.means_ = np.array([part.mean(axis=0) for part in parts])
        self.variances_ = np.array([part.var(axis=0) for part in parts]) + 0.05
        return self

    def predict_proba(self, X):
        X, precisions = X[:, self.columns], 1 / self.variances_
        constants = np.log(self.counts_) - (np.log(self.variances_) + self.means_**2 * precisions).sum(axis=1) / 2
        return special.softmax(constants + X @ (self.means_ * precisions).T - X**2 @ precisions.T / 2, axis=1)


class Parzen(Classifier):
    """Each training row votes with a weight that falls with its distance."""

    def __init__(self, bandwidth=1.0):
        self.bandwidth = bandwidth

    def fit(self, X, y):
        self.classes_, self.rows_ = np.unique(y), X
        self.votes_ = (y[:, None] == self.classes_).astype(float)
        return self

    def predict_proba(self, X):
        closeness = distance.cdist(X, self.rows_, "sqeuclidean") / (-2 * self.bandwidth**2)
        return special.softmax(closeness, axis=1) @ self.votes_


class Stump(Classifier):
    """One split of two classes. It is unstable when several features are about as good."""

    def fit(self, X, y):
        self.classes_, order = np.unique(y), X.argsort(axis=0)
        rows, positives = np.arange(1, len(y))[:, None], y[order].cumsum(axis=0)[:-1]
        gain = (positives - rows * y.mean()) ** 2 / (rows * (len(y) - rows))
        place, self.feature_ = np.unravel_index(gain.argmax(), gain.shape)
        self.cut_ = X[order[place : place + 2, self.feature_], self.feature_].mean()
        is_above = X[:, self.feature_] > self.cut_
        self.risks_ = np.array([(y[side].sum() + 1) / (side.sum() + 2) for side in (~is_above, is_above)])
        return self

    def predict_proba(self, X):
        risk = self.risks_[(X[:, self.feature_] > self.cut_).astype(int)]
        return np.column_stack([1 - risk, risk])


def _with_intercept(X):
    return np.column_stack([np.ones(len(X)), X])


class LinearRegressor(RegressorMixin, BaseEstimator):
    """Least squares on the features that a subclass's `features` makes."""

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(_with_intercept(self.features(X)), y)[0]
        return self

    def predict(self, X):
        return self.coef_[0] + self.features(X) @ self.coef_[1:]


class Huber(LinearRegressor):
    """Three steps of reweighting towards Huber's estimate, on all columns or some."""

    def __init__(self, columns=slice(None)):
        self.columns = columns

    def features(self, X):
        return X[:, self.columns]

    def fit(self, X, y):
        super().fit(X, y)
        matrix = _with_intercept(self.features(X))
        for _ in range(3):
            sizes = np.abs(y - matrix @ self.coef_)
            bend = 1.7 * sizes.mean()
            roots = np.sqrt(bend / np.maximum(sizes, bend))
            self.coef_ = np.linalg.lstsq(matrix * roots[:, None], y * roots)[0]
        return self


class PrincipalComponents(LinearRegressor):
    """Regression on the leading principal components."""

    def __init__(self, components=3):
        self.components = components

    def features(self, X):
        return X @ self.axes_

    def fit(self, X, y):
        self.axes_ = np.linalg.eigh(np.cov(X.T))[1][:, -self.components :]
        return super().fit(X, y)


class ForwardSelection(LinearRegressor):
    """Orthogonal matching pursuit: each step adds the feature that best fits what is left."""

    def __init__(self, steps=4):
        self.steps = steps

    def features(self, X):
        return X[:, self.chosen_]

    def fit(self, X, y):
        standardised, residuals, self.chosen_ = (X - X.mean(axis=0)) / X.std(axis=0), y, []
        for _ in range(self.steps):
            self.chosen_.append(np.abs(residuals @ standardised).argmax())
            residuals = y - super().fit(X, y).predict(X)
        return self
