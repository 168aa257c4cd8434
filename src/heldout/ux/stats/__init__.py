"""The statistics of small studies of people."""
