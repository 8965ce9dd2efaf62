"""Draws panels of curves, one for each collector, as a self-contained SVG.

Both axes are logarithmic: equal ratios look equal, and a collector that thrashes does not flatten the rest.
A run that did not finish has no figure, so it is named in a strip above its panel's plot.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from .collectors import BOEHM, SHARED_PTR, TENURE, TENURE_C, TENURE_MOVING, ZGC
from .results import Result
from .sample import Sample

COLUMNS = 3
PANEL_WIDTH, PLOT_HEIGHT = 310, 230
LEFT_MARGIN, RIGHT_MARGIN, BOTTOM_MARGIN, PLOT_PADDING = 52, 14, 56, 18
LINE_HEIGHT = 18
LEGEND_ENTRY_WIDTH = 180
INK, FAINT_INK, GRID = "#1f2328", "#59636e", "#dfe3e8"

# Okabe and Ito's colours, and a marker each so that colour is not the only cue.
CIRCLE = "m-4,0 a4,4 0 1,0 8,0 a4,4 0 1,0 -8,0"
SQUARE = "m-3.5,-3.5 h7 v7 h-7 z"
DIAMOND = "m0,-5 l5,5 l-5,5 l-5,-5 z"
TRIANGLE = "m0,-5 l4.5,8.5 h-9 z"
WEDGE = "m0,5 l4.5,-8.5 h-9 z"
STYLES = {
    TENURE: (INK, CIRCLE), TENURE_C: (FAINT_INK, CIRCLE), "serial": ("#e69f00", SQUARE),
    "parallel": ("#009e73", DIAMOND), "g1": ("#0072b2", TRIANGLE), BOEHM: ("#cc79a7", WEDGE),
    SHARED_PTR: ("#d55e00", CIRCLE), TENURE_MOVING: (FAINT_INK, SQUARE),
    ZGC: ("#d55e00", DIAMOND), "shenandoah": ("#cc79a7", SQUARE),
}


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    low_pixel: float
    high_pixel: float

    def pixel(self, value: float) -> float:
        share = math.log(value / self.low, self.high / self.low) if self.high > self.low else 0.5
        return round(self.low_pixel + share * (self.high_pixel - self.low_pixel), 1)


@dataclass(frozen=True)
class Panel:
    heading: str
    results: Mapping[float, Result]  # by their place on the horizontal axis, from the left
    x_unit: str
    x_title: str
    figure: Callable[[Sample], float]
    y_unit: str


def render(title: str, hint: str, panels: Sequence[Panel], names: Sequence[str]) -> str:
    width = COLUMNS * PANEL_WIDTH
    legend_columns = width // LEGEND_ENTRY_WIDTH
    header_height = 54 + math.ceil(len(names) / legend_columns) * LINE_HEIGHT
    plot_top = (2 + max(len(_failures(panel, names)) for panel in panels)) * LINE_HEIGHT
    panel_height = plot_top + PLOT_HEIGHT + BOTTOM_MARGIN
    height = header_height + math.ceil(len(panels) / COLUMNS) * panel_height

    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" role="img">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(14, 22, title, 'font-size="16" font-weight="bold"'),
        _text(14, 40, f"Median and range of the rounds; {hint}. Both axes are logarithmic.",
              colour=FAINT_INK),
        *(_moved(14 + index % legend_columns * LEGEND_ENTRY_WIDTH, 60 + index // legend_columns * LINE_HEIGHT,
                 _legend_entry(name)) for index, name in enumerate(names)),
        *(_moved(index % COLUMNS * PANEL_WIDTH, header_height + index // COLUMNS * panel_height,
                 _panel(panel, names, plot_top)) for index, panel in enumerate(panels)),
        "</svg>\n"])


def _legend_entry(name: str) -> list[str]:
    return [_curve(name, "M0,0 h32"), _marker(name, 16, 0), _text(40, 4, name)]


def _panel(panel: Panel, names: Sequence[str], plot_top: int) -> list[str]:
    right, bottom = PANEL_WIDTH - RIGHT_MARGIN, plot_top + PLOT_HEIGHT
    ticks = _ticks([panel.figure(sample) for result in panel.results.values() for name in names
                    for sample in result.samples(name)] or [1])
    x = LogAxis(min(panel.results), max(panel.results), LEFT_MARGIN + PLOT_PADDING, right - PLOT_PADDING)
    y = LogAxis(ticks[0], ticks[-1], bottom, plot_top)

    shapes = [_text(LEFT_MARGIN, LINE_HEIGHT + 4, panel.heading, 'font-size="13" font-weight="bold"')]
    for line, (name, note) in enumerate(_failures(panel, names), start=2):
        shapes += [_marker(name, LEFT_MARGIN + 5, line * LINE_HEIGHT),
                   _text(LEFT_MARGIN + 15, line * LINE_HEIGHT + 4, note, 'font-size="11"')]
    for tick in ticks:
        shapes += [f'<path d="M{LEFT_MARGIN},{y.pixel(tick)} H{right}" stroke="{GRID}"/>',
                   _text(LEFT_MARGIN - 6, y.pixel(tick) + 4, f"{tick:g}{panel.y_unit}", 'text-anchor="end"',
                         FAINT_INK)]
    shapes += [_text(x.pixel(place), bottom + LINE_HEIGHT, f"{place:g}{panel.x_unit}", 'text-anchor="middle"',
                     FAINT_INK) for place in panel.results]
    shapes.append(_text((LEFT_MARGIN + right) / 2, bottom + 2 * LINE_HEIGHT,
                        panel.x_title, 'text-anchor="middle"', FAINT_INK))
    for name in reversed(names):  # Tenure's comes last, so nothing covers it
        shapes += _series(name, panel, x, y)
    return shapes


def _series(name: str, panel: Panel, x: LogAxis, y: LogAxis) -> list[str]:
    """The curve breaks where a run failed."""
    steps, marks, pen = [], [], "M"
    for place, result in panel.results.items():
        figures = [panel.figure(sample) for sample in result.samples(name)]
        if figures:
            across, down = x.pixel(place), y.pixel(median(figures))
            heights = [y.pixel(figure) for figure in figures]
            steps.append(f"{pen}{across},{down}")
            marks += [f'<path d="M{across},{min(heights)} V{max(heights)}" stroke="{_style(name)[0]}"/>',
                      _marker(name, across, down)]
        pen = "L" if figures else "M"
    return [_curve(name, " ".join(steps)), *marks] if steps else []


def _failures(panel: Panel, names: Sequence[str]) -> list[tuple[str, str]]:
    places: dict[tuple[str, str], list[str]] = {}
    for name in names:
        for place, result in panel.results.items():
            if failure := result.failure(name):
                places.setdefault((name, failure.value), []).append(f"{place:g}{panel.x_unit}")
    return [(name, f"{cause} at {', '.join(where)}") for (name, cause), where in places.items()]


def _ticks(figures: Sequence[float]) -> list[float]:
    """Round numbers, from the last below every figure to the first above."""
    low, high = min(figures), max(figures)
    steps = (1, 1.5, 2, 3, 5, 7) if high < 20 * low else (1, 2, 5)
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 1)
    ticks = [step * 10.0 ** power for power in powers for step in steps]
    first, last = max(tick for tick in ticks if tick < low), min(tick for tick in ticks if tick > high)
    return [tick for tick in ticks if first <= tick <= last]


def _style(name: str) -> tuple[str, str]:
    return STYLES[name.removesuffix("-compact")]


def _curve(name: str, path: str) -> str:
    dashes = ' stroke-dasharray="6 3"' if name.endswith("-compact") else ""
    return (f'<path d="{path}" fill="none" stroke="{_style(name)[0]}" '
            f'stroke-width="{3 if name == TENURE else 1.5}"{dashes}/>')


def _marker(name: str, x: float, y: float) -> str:
    colour, outline = _style(name)
    fill = "white" if name.endswith("-compact") else colour
    return f'<path d="M{x},{y} {outline}" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def _text(x: float, y: float, text: str, attributes: str = "", colour: str = INK) -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{colour}" {attributes}>{text}</text>'


def _moved(x: int, y: int, shapes: Sequence[str]) -> str:
    return "\n".join([f'<g transform="translate({x},{y})">', *shapes, "</g>"])
