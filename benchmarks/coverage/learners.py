"""Small NumPy models, which make hundreds of thousands of fits affordable."""

import numpy as np
from scipy import special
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


class Nearest(Learner):
    def fit(self, X, y):
        self.X, self.y = X[:, self.columns].astype(np.float32), y
        return self

    def predict(self, X):
        half_norms = (self.X**2).sum(axis=1) / 2
        pieces = np.array_split(X[:, self.columns].astype(np.float32), 1 + len(X) // 500)
        return self.y[np.concatenate([(half_norms - piece @ self.X.T).argmin(axis=1) for piece in pieces])]


class Ridge(Learner):
    def fit(self, X, y):
        X = X[:, self.columns]
        centred = X - X.mean(axis=0)
        self.slope = np.linalg.solve(centred.T @ centred + np.eye(X.shape[1]), centred.T @ y)
        self.intercept = y.mean() - X.mean(axis=0) @ self.slope
        return self

    def predict(self, X):
        return X[:, self.columns] @ self.slope + self.intercept


LEARNERS = {
    "LDA": LDA,
    "1-NN": Nearest,
    "ridge": Ridge,
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "regression tree": lambda: DecisionTreeRegressor(random_state=0),
}
