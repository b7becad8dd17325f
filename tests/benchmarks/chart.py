"""Draws each ratio to the peer as a bar on a logarithmic scale, with its target as a tick."""

from html import escape
from math import log10

WIDTH, LEFT, RIGHT, TOP, ROW = 820, 270, 60, 56, 26
SMALLEST, LARGEST = 0.5, 200
GRID = (1, 2, 5, 10, 20, 50, 100)
INK, FAINT, MET, MISSED = "#1f2328", "#d8dee4", "#1a7f64", "#d4890b"


def _x(ratio):
    share = log10(min(max(ratio, SMALLEST), LARGEST) / SMALLEST) / log10(LARGEST / SMALLEST)
    return round(LEFT + share * (WIDTH - LEFT - RIGHT))


def _text(x, y, content, anchor="start"):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(content)}</text>'


def _line(x, top, bottom, colour, width=1):
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def ratio_chart(comparisons):
    rows = [found for found in comparisons if found.row.ratio]
    height = TOP + ROW * len(rows) + 12
    title = "Times better than the peer. A tick marks the target; amber bars miss it."
    shapes = [f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>', _text(12, 22, title)]
    for ratio in GRID:
        shapes.append(_line(_x(ratio), TOP - 4, height - 8, FAINT))
        shapes.append(_text(_x(ratio), TOP - 10, f"{ratio}×", "middle"))
    for number, found in enumerate(rows):
        top = TOP + ROW * number
        left, right = sorted((_x(1), _x(found.ratio)))
        colour, target = MET if found.is_met else MISSED, _x(found.row.ratio)
        shapes += [
            _text(LEFT - 10, top + 17, found.row.label, "end"),
            f'<rect x="{left}" y="{top + 5}" width="{right - left}" height="16" fill="{colour}"/>',
            _line(target, top + 2, top + 24, INK, width=2),
            _text(max(right, target) + 6, top + 17, f"{found.ratio:,.1f}×"),
        ]
    size = f'width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])
