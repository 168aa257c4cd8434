"""Results as plain sections, and those as text, Markdown, HTML, CSV and JSON. Nothing is computed here."""
