"""Users' input, checked once at the border and held as plain arrays."""
