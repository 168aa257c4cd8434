"""Plans: ways to hold rows out."""
