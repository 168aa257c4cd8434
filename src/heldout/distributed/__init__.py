"""Scoring data that does not fit in memory, by adding up the tallies of its partitions."""
