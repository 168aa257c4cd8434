"""Ways to get the predictions that refitting would give, without refitting. Each is exact, or declines."""
