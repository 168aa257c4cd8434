"""Choosing a model, and estimating the chosen one without optimism."""
