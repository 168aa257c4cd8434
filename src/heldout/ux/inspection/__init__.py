"""Inspections by evaluators, and the problems that they or participants find."""
