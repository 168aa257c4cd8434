"""Plots. Each draws on the Axes that it is given, and none imports Matplotlib until then."""
