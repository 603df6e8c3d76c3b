#!/usr/bin/env python3
"""Draw the results of `compare.py --json` as SVG: chart.py results.json > chart.svg"""

from __future__ import annotations

import json
import math
import statistics
import sys
from pathlib import Path

SERIES = {"offramp": ("offramp", "#1f6feb"), "native": ("C++ and OpenMP", "#b1bac4")}
TICKS = (0.5, 1, 2, 4, 8, 16, 32, 64)
LEFT, TOP, WIDTH, ROW, BAR, PER_DOUBLING = 130, 56, 720, 32, 12, 76


def place(ratio: float) -> float:
    return LEFT + PER_DOUBLING * math.log2(max(ratio, TICKS[0]) / TICKS[0])


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def draw(ratios: dict[str, dict[str, float]]) -> str:
    bottom = TOP + ROW * len(ratios)
    parts = [box(0, 0, WIDTH, bottom + 30, "white"), text(LEFT, 22, "Times as fast as PoCL")]
    for index, (label, colour) in enumerate(SERIES.values()):
        x = LEFT + 280 + 100 * index
        parts += [box(x, 12, BAR, BAR, colour), text(x + BAR + 5, 22, label)]
    for tick in TICKS:
        parts.append(box(place(tick), TOP - 10, 1, bottom - TOP + 10, "#e4e7eb"))
        parts.append(text(place(tick), bottom + 18, f"{tick:g}", "middle"))
    for row, (name, by_engine) in enumerate(ratios.items()):
        parts.append(text(LEFT - 10, TOP + ROW * row + BAR + 4, name, "end"))
        for index, (engine, (_, colour)) in enumerate(SERIES.items()):
            y, ratio = TOP + ROW * row + BAR * index, by_engine[engine]
            start, end = sorted((place(1), place(ratio)))
            parts += [
                box(start, y, end - start, BAR - 1, colour),
                text(end + 4, y + 10, f"{ratio:.1f}"),
            ]
    size = f'viewBox="0 0 {WIDTH} {bottom + 30}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ratios = {
        name: {engine: row["pocl"]["min_ms"] / row[engine]["min_ms"] for engine in SERIES}
        for name, row in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")).items()
        if not row["pocl"]["launches"]
    }
    ratios["geometric mean"] = {
        engine: statistics.geometric_mean(row[engine] for row in ratios.values())
        for engine in SERIES
    }
    print(draw(ratios))


if __name__ == "__main__":
    main()
