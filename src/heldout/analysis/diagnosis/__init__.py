"""Where a model fails, what it relies on, whom it treats differently, and whether more rows would help."""
