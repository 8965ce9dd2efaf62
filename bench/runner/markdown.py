"""Markdown tables that also line up in a terminal, and the cells that they share."""

from collections.abc import Sequence

ABSENT = "-"


def milliseconds(seconds: float) -> str:
    millis = seconds * 1000
    return f"{millis:.0f}" if millis >= 10 else f"{millis:.2g}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is aligned left and the others, which hold figures, right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        figures = (cell.rjust(width) for cell, width in zip(cells[1:], widths[1:]))
        return "| " + " | ".join([cells[0].ljust(widths[0]), *figures]) + " |"

    return "\n".join(line(cells) for cells in (header, rule, *rows))
