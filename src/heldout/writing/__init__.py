"""Writing files without leaving half of one behind, and without replacing a user's data."""
