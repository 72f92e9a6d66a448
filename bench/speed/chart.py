"""Draws the speed benchmark as SVG: a panel of bars for each piece of work, each on its own scale from zero."""

from __future__ import annotations

from html import escape
from math import isnan

from bench.speed.report import STEPS, Results, milliseconds, page_label

COLOURS = {"browse": "#0969da", "agent-browser": "#d4760a", "playwright-cli": "#8c6bb1", "floor": "#8c959f"}
MARGIN, TOP, PANEL_WIDTH, BAR_WIDTH, BAR_PITCH = 20, 84, 220, 135, 17


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(results: Results, step: str, page: str, x: int, y: int) -> list[str]:
    medians = {tool: results.median(tool, step, page) for tool in results.tools() if results.of(tool, step, page)}
    longest = max((value for value in medians.values() if not isnan(value)), default=1)
    shapes = [text(x, y, f"{STEPS[step]}, {page_label(page)}", 'font-weight="600"')]
    for row, (tool, value) in enumerate(medians.items()):
        top = y + 8 + row * BAR_PITCH
        if isnan(value):
            shapes.append(text(x, top + 11, f"{tool} {results.of(tool, step, page)[0].outcome}", 'fill="#59636e"'))
            continue
        width = max(1.5, BAR_WIDTH * value / longest)
        shapes.append(f'<rect x="{x}" y="{top}" width="{width:.1f}" height="13" fill="{COLOURS[tool]}"/>')
        shapes.append(text(x + width + 5, top + 11, f"{milliseconds(value)} ms"))
    return shapes


def chart(results: Results) -> str:
    groups = [("open",), ("query",), ("click",), ("start", "eval")]
    rows = [row for steps in groups if (row := [work for work in results.work() if work[0] in steps])]
    row_height = len(results.tools()) * BAR_PITCH + 38
    width = 2 * MARGIN + PANEL_WIDTH * max([3, *map(len, rows)])
    height = TOP + row_height * len(rows) - 10
    title = "Median time of whole commands. Shorter is better; each panel has its own scale."
    shapes = [text(MARGIN, 28, title, 'font-size="14" font-weight="600"')]
    for number, tool in enumerate(results.tools()):
        x = MARGIN + number * 130
        shapes.append(f'<rect x="{x}" y="41" width="12" height="12" fill="{COLOURS[tool]}"/>')
        shapes.append(text(x + 17, 51, "bare CDP client (the floor)" if tool == "floor" else tool))
    for line, row in enumerate(rows):
        for column, (step, page) in enumerate(row):
            shapes += panel(results, step, page, MARGIN + column * PANEL_WIDTH, TOP + line * row_height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            ' role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">',
            f"<title>{title}</title>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
