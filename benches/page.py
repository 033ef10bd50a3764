"""Writes the tables of docs/performance.md, and draws its chart from them."""

import html
import math
import re
import sys
from typing import NamedTuple

from commands import ROOT

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"


class Panel(NamedTuple):
    """A group of bars in the chart, which shows one column of one table."""

    table: str
    column: str
    title: str


PANELS = [
    Panel("real", "Time ratio", "Real programs: time, against mlir-opt and mlir-translate 22"),
    Panel("real", "Memory ratio", "Real programs: peak memory"),
    Panel("native", "Compile ratio", "Native code: time to compile, against LLVM 22"),
    Panel("native", "Run ratio", "Native code: time to run"),
    Panel("core", "Ratio", "Synthetic: through the API, against MLIR 22 in C++"),
    Panel("tensorflow", "Ratio", "Synthetic: against TensorFlow 2.22"),
]


def figure(number: float) -> str:
    decimals = 0 if number >= 100 else 1 if number >= 1 else 2
    return f"{number:,.{decimals}f}"


def comparison(peer: float, ours: float) -> list[str]:
    """The cells for two costs and their ratio."""
    return [figure(peer), figure(ours), figure(peer / ours)]


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading(first: str, *more: str) -> str:
    return f"{row(first, *more)}\n|---|{'--:|' * len(more)}"


def split_at(table: str, page: str) -> tuple[str, str, str]:
    """What comes before, between and after the two comments around a table of the page."""
    before, opening, rest = page.partition(f"<!-- {table} -->\n")
    between, closing, after = rest.partition("<!-- end -->")
    if not closing:
        sys.exit(f"{PAGE} has no place for the table '{table}'")
    return before + opening, between, closing + after


def bars(panel: Panel, page: str) -> list[tuple[str, str]]:
    """The label and the ratio of each row. A table that has not been measured has none."""
    lines = split_at(panel.table, page)[1].strip().splitlines()
    if not lines:
        return []
    headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return [(cells[0], cells[headings.index(panel.column)]) for cells in rows]


def chart(page: str) -> str:
    """One bar for each ratio of `PANELS`, on a logarithmic scale. Bars start at a ratio of 1."""
    width, labels_end, origin, decade, step = 900, 410, 520, 180, 18
    shapes, y = [], 36

    def text(x: float, y: float, words: str, style: str = "") -> None:
        shapes.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{html.escape(words)}</text>')

    def position(ratio: float) -> float:
        return min(max(origin + decade * math.log10(ratio), labels_end + 8), width - 60)

    for panel in PANELS:
        if not (rows := bars(panel, page)):
            continue
        y += step + 8
        text(12, y, panel.title, 'font-weight="bold"')
        for label, ratio in rows:
            end = position(float(ratio.replace(",", "")))
            y += step
            label = re.sub(r"`| [\d,]+(?=\))|tf-", "", label)
            label = label if len(label) < 62 else f"…{label[-60:]}"
            text(labels_end, y, label, 'text-anchor="end"')
            left, right = sorted((origin, end))
            box = f'x="{left:.0f}" y="{y - 11}" width="{right - left:.0f}" height="13"'
            shapes.append(f'<rect {box} fill="{"#3b78b5" if end >= origin else "#c4503c"}"/>')
            text(right + 5, y, f"{ratio}×")
    grid = []
    text(12, 22, "The peer's cost over regionir's: above 1× is a win")
    for tick in (0.5, 1, 2, 5, 10, 20, 50):
        grid.append(f'<path d="M{position(tick):.0f} 44V{y + 8}" stroke="#ddd"/>')
        text(position(tick), 38, f"{tick}×", 'text-anchor="middle" fill="#666"')
    frame = f'viewBox="0 0 {width} {y + 20}" font-family="sans-serif" font-size="12"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', paper, *grid, *shapes, "</svg>"]
    return "\n".join(parts) + "\n"


def write_table(name: str, table: str) -> None:
    """Replaces one table of the page, and draws the chart again."""
    before, _, after = split_at(name, PAGE.read_text(encoding="utf-8"))
    page = f"{before}\n{table}\n\n{after}"
    PAGE.write_text(page, encoding="utf-8")
    CHART.write_text(chart(page), encoding="utf-8")
