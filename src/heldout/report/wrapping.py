"""Breaks text into lines by the cells that it takes, of which a Korean or Chinese letter takes two."""

from rich.cells import cell_len


def wrapped(text: str, width: int) -> list[str]:
    """It breaks only at spaces, so that an option or a number stays whole."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
