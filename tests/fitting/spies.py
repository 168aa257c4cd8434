"""A classifier that records which rows it is fitted to and asked about, and hooks that workers can import.

A row's number is its last feature.
"""

import os

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from heldout.fitting.job import Hook

LOG = []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, is_bagged=False, random_state=None):
        self.is_bagged = is_bagged
        self.random_state = random_state

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.rows_, self.weights_ = np.unique(y), X[:, -1].astype(int), sample_weight
        self.shift_ = check_random_state(self.random_state).normal(scale=0.1)
        self.X_, self.coef_ = X, np.arange(X.shape[1])[None] + 1.0  # so that feature selection keeps the last
        return self

    def predict_proba(self, X):
        LOG.append((self, X[:, -1].astype(int)))
        chance = 1 / (1 + np.exp(np.clip(0.5 + self.shift_ - X[:, 0], -30, 30)))
        return np.column_stack([1 - chance, chance])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Coefficients(Hook):
    def observe(self, fit):
        return fit.model.coef_, fit.train, fit.test, os.getpid()
