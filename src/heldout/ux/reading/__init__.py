"""From the sheets that researchers keep to checked columns."""
