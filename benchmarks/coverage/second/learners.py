"""Small NumPy learners, since the checks in scikit-learn's own would take most of the benchmark's time."""

import numpy as np
from scipy import special
from scipy.spatial import distance
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin


class Classifier(ClassifierMixin, BaseEstimator):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class ShrunkenCentroids(Classifier):
    """Nearest shrunken centroids, for features on one scale, on all columns or some."""

    def __init__(self, shrinkage=0.0, columns=slice(None)):
        self.shrinkage, self.columns = shrinkage, columns

    def fit(self, X, y):
        X, (self.classes_, counts) = X[:, self.columns], np.unique(y, return_counts=True)
        offsets = (self.classes_[:, None] == y) @ X / counts[:, None] - X.mean(axis=0)
        self.centroids_ = X.mean(axis=0) + offsets - offsets.clip(-self.shrinkage, self.shrinkage)
        self.intercepts_ = np.log(counts) - (self.centroids_**2).sum(axis=1) / 2
        return self

    def predict_proba(self, X):
        return special.softmax(X[:, self.columns] @ self.centroids_.T + self.intercepts_, axis=1)


class Probit(Classifier):
    """Probit regression by Fisher scoring, with a slight penalty that keeps it finite."""

    def fit(self, X, y):
        X, self.classes_ = np.column_stack([np.ones(len(X)), X]), np.unique(y)
        self.coef_, penalty = np.zeros(X.shape[1]), 0.5 * np.eye(X.shape[1])
        for _ in range(4):
            index = (X @ self.coef_).clip(-5, 5)
            risk, density = special.ndtr(index), np.exp(-(index**2) / 2) / np.sqrt(2 * np.pi)
            weighted = X.T * (density / (risk * (1 - risk)))
            self.coef_ += np.linalg.solve(
                weighted * density @ X + penalty, weighted @ (y - risk) - penalty @ self.coef_
            )
        return self

    def predict_proba(self, X):
        return special.ndtr(np.outer((self.coef_[0] + X @ self.coef_[1:]).clip(-5, 5), [-1, 1]))


class DecisionTable(Classifier):
    """The risk in each cell of the three features that look best, cut at their means. It is unstable."""

    def _cells(self, X):
        return (X[:, self.chosen_] > self.cuts_[self.chosen_]) @ [1, 2, 4]

    def fit(self, X, y):
        self.classes_, self.cuts_ = np.unique(y), X.mean(axis=0)
        self.chosen_ = np.abs((y - y.mean()) @ (self.cuts_ < X)).argsort()[-3:]
        cells = self._cells(X)
        self.risks_ = (np.bincount(cells, y, 8) + y.mean()) / (np.bincount(cells, minlength=8) + 1)
        return self

    def predict_proba(self, X):
        risk = self.risks_[self._cells(X)]
        return np.column_stack([1 - risk, risk])


class KernelRidge(RegressorMixin, BaseEstimator):
    """With a rational quadratic kernel. A small penalty all but interpolates."""

    def __init__(self, penalty=1.0):
        self.penalty = penalty

    def _kernel(self, X):
        return 1 / (1 + distance.cdist(X, self.rows_, "sqeuclidean") / (2 * X.shape[1]))

    def fit(self, X, y):
        self.rows_, self.mean_ = X, y.mean()
        self.dual_ = np.linalg.solve(self._kernel(X) + self.penalty * np.eye(len(y)), y - self.mean_)
        return self

    def predict(self, X):
        return self.mean_ + self._kernel(X) @ self.dual_


class PartialLeastSquares(RegressorMixin, BaseEstimator):
    """Least squares within a Krylov subspace, on all columns or some."""

    def __init__(self, components=2, columns=slice(None)):
        self.components, self.columns = components, columns

    def fit(self, X, y):
        means = X[:, self.columns].mean(axis=0)
        centred = X[:, self.columns] - means
        directions = [y @ centred]
        for _ in range(self.components - 1):
            directions.append(centred @ directions[-1] @ centred / len(y))
        basis = np.column_stack(directions)
        self.coef_ = basis @ np.linalg.lstsq(centred @ basis, y - y.mean())[0]
        self.intercept_ = y.mean() - means @ self.coef_
        return self

    def predict(self, X):
        return self.intercept_ + X[:, self.columns] @ self.coef_


class Neighbours(Classifier):
    """The share of positives among the nearest rows, with half a vote more for each of the two classes."""

    def __init__(self, count=5, columns=slice(None)):
        self.count, self.columns = count, columns

    def fit(self, X, y):
        self.classes_, self.rows_, self.labels_ = np.unique(y), X[:, self.columns], y
        return self

    def predict_proba(self, X):
        nearest = distance.cdist(X[:, self.columns], self.rows_, "sqeuclidean").argpartition(self.count, axis=1)
        risk = (self.labels_[nearest[:, : self.count]].sum(axis=1) + 0.5) / (self.count + 1)
        return np.column_stack([1 - risk, risk])


class BoostedStumps(RegressorMixin, BaseEstimator):
    """Least-squares boosting of cuts at each feature's mean, or 0.8 deviations from it. It is unstable."""

    def __init__(self, rounds=12, rate=0.5, columns=slice(None)):
        self.rounds, self.rate, self.columns = rounds, rate, columns

    def _sides(self, X):
        return (X[:, None, self.columns] > self.cuts_).reshape(len(X), -1)

    def fit(self, X, y):
        self.cuts_ = (X.mean(axis=0) + np.outer([-0.8, 0, 0.8], X.std(axis=0)))[:, self.columns]
        sides = self._sides(X)
        shares, self.coef_ = sides.mean(axis=0), np.zeros(sides.shape[1])
        centred, residuals, sizes = sides - shares, y - y.mean(), len(y) * shares * (1 - shares) + 1
        for _ in range(self.rounds):
            sums = residuals @ centred
            best = (sums**2 / sizes).argmax()
            step = self.rate * sums[best] / sizes[best]
            self.coef_[best] += step
            residuals -= step * centred[:, best]
        self.intercept_ = y.mean() - shares @ self.coef_
        return self

    def predict(self, X):
        return self.intercept_ + self._sides(X) @ self.coef_


class Lasso(RegressorMixin, BaseEstimator):
    """Twenty accelerated proximal steps towards the lasso's estimate."""

    def __init__(self, penalty=0.1):
        self.penalty = penalty

    def fit(self, X, y):
        centred = X - X.mean(axis=0)
        gram, target = centred.T @ centred / len(y), y @ centred / len(y)
        # The Frobenius norm of the square bounds the largest eigenvalue's square, so the steps cannot diverge.
        step = np.linalg.norm(gram @ gram) ** -0.5
        self.coef_ = ahead = np.zeros(X.shape[1])
        for done in range(20):
            moved = ahead + step * (target - gram @ ahead)
            shrunk = moved - moved.clip(-step * self.penalty, step * self.penalty)
            self.coef_, ahead = shrunk, shrunk + done / (done + 3) * (shrunk - self.coef_)
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X):
        return self.intercept_ + X @ self.coef_


class Poisson(RegressorMixin, BaseEstimator):
    """Log-linear regression by three steps of reweighted least squares. It is stable."""

    def fit(self, X, y):
        X, mean = np.column_stack([np.ones(len(X)), X]), (y + y.mean()) / 2
        for _ in range(3):
            self.coef_ = np.linalg.solve(X.T * mean @ X, X.T @ (mean * np.log(mean) + y - mean))
            mean = np.exp(X @ self.coef_)
        return self

    def predict(self, X):
        return np.exp(self.coef_[0] + X @ self.coef_[1:])
