"""Each usability result as a document. Nothing is computed here."""
