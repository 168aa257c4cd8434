"""The methods of each kind of study, written for a paper from what really ran."""
