"""Tallies: weighted sums over rows, from which every metric is one formula."""
