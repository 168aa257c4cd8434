"""Field studies, from logs of events."""
