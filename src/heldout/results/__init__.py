"""What users get back: thin, documented classes over `analysis` and `report`."""
