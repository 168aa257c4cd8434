"""Fitting models inside training rows, to produce held-out predictions."""
