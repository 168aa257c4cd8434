"""Small NumPy models, which make hundreds of thousands of fits affordable."""

from functools import partial

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


class Learner:
    def __init__(self, columns=slice(None)):
        self.columns = columns


class LDA(Learner):
    classes_ = np.array([0, 1])

    def fit(self, X, y):
        X = X[:, self.columns]
        counts = np.array([len(y) - y.sum(), y.sum()]).clip(min=0.5)
        means = np.array([1 - y, y]) @ X / counts[:, None]
        residuals = X - means[y]
        covariance = residuals.T @ residuals / len(X) + 1e-6 * np.eye(X.shape[1])
        self.slope = np.linalg.solve(covariance, means[1] - means[0])
        self.intercept = np.log(counts[1] / counts[0]) - self.slope @ (means[0] + means[1]) / 2
        return self

    def predict(self, X):
        return (X[:, self.columns] @ self.slope + self.intercept > 0) * 1

    def predict_proba(self, X):
        return special.expit(np.outer(X[:, self.columns] @ self.slope + self.intercept, [-1, 1]))


class TaggedLDA(ClassifierMixin, LDA, BaseEstimator):
    """As scikit-learn wants it, to put a threshold on."""

    def __sklearn_is_fitted__(self):
        return hasattr(self, "slope")


class Nearest(Learner):
    def fit(self, X, y):
        self.X, self.y = X[:, self.columns].astype(np.float32), y
        return self

    def predict(self, X):
        half_norms = (self.X**2).sum(axis=1) / 2
        pieces = np.array_split(X[:, self.columns].astype(np.float32), 1 + len(X) // 500)
        return self.y[np.concatenate([(half_norms - piece @ self.X.T).argmin(axis=1) for piece in pieces])]


class Ridge(Learner):
    penalty = 1

    def fit(self, X, y):
        X = X[:, self.columns]
        centred = X - X.mean(axis=0)
        self.slope = np.linalg.solve(centred.T @ centred + self.penalty * np.eye(X.shape[1]), centred.T @ y)
        self.intercept = y.mean() - X.mean(axis=0) @ self.slope
        return self

    def predict(self, X):
        return X[:, self.columns] @ self.slope + self.intercept


class LeastSquares(Ridge):
    penalty = 1e-9


class Logistic(LDA):
    """With scikit-learn's default penalty."""

    def fit(self, X, y):
        X = np.column_stack([np.ones(len(X)), X[:, self.columns]])
        beta, penalty = np.zeros(X.shape[1]), np.diag(1.0 * (np.arange(X.shape[1]) > 0))
        for _ in range(5):
            p = special.expit(X @ beta)
            beta += np.linalg.solve(X.T * (p * (1 - p)) @ X + penalty, X.T @ (y - p) - penalty @ beta)
        self.intercept, self.slope = beta[0], beta[1:]
        return self


class BestFeatures(LDA):
    """LDA on the ten features that SelectKBest would keep."""

    def fit(self, X, y):
        centred = X - X.mean(axis=0)
        self.columns = np.argsort((y @ centred) ** 2 / np.einsum("ij,ij->j", centred, centred))[-10:]
        return super().fit(X, y)


class Tree(Learner):
    """scikit-learn's, without the checks that take longer than the fit."""

    kind = DecisionTreeClassifier

    def fit(self, X, y):
        self.tree = self.kind(random_state=0).fit(self._own(X), y, check_input=False)
        return self

    def predict(self, X):
        return self.tree.predict(self._own(X), check_input=False)

    def _own(self, X):
        return np.ascontiguousarray(X[:, self.columns], dtype=np.float32)


class PrunedTree(Tree):
    kind = staticmethod(partial(DecisionTreeClassifier, min_samples_leaf=8))
    classes_ = np.array([0, 1])

    def predict_proba(self, X):
        return self.tree.predict_proba(self._own(X), check_input=False)


class RegressionTree(Tree):
    kind = DecisionTreeRegressor


LEARNERS = {
    "LDA": LDA,
    "logistic": Logistic,
    "best features": BestFeatures,
    "1-NN": Nearest,
    "tree": Tree,
    "pruned tree": PrunedTree,
    "ridge": Ridge,
    "least squares": LeastSquares,
    "regression tree": RegressionTree,
}
