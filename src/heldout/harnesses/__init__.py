"""The files that other evaluation tools write: lm-evaluation-harness, Inspect and TREC."""
