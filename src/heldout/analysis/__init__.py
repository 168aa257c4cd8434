"""The result of an evaluation, and everything that is read from it."""
