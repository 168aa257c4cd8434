"""Everything that is read from predictions: estimates, comparisons, checks and curves, and saving them."""
