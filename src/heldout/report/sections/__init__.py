"""The sections that describe an evaluation, for the terminal and the page to put in order."""
