"""Numbers as HTML for the step-through: a sum written out in rows, and a matrix that fills in."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbdlab.view.colors import css
from rbdlab.view.drawing import Floats
from rbdlab.view.text import mathml

SMALL = "font-size:11px;line-height:1.1;color:var(--rbd-soft)"


@dataclass(frozen=True)
class Line:
    symbol: str  # LaTeX
    values: Floats
    words: str = ""
    color: str = "ink"
    ruled: bool = False  # with a rule above it, as for a total
    marks: Any = False  # a mask of the entries to highlight


def decimals(values: Any) -> int:
    """Enough to show about three figures of the largest entry.

    >>> decimals([0.0123, 0.001]), decimals([12.3]), decimals([1234])
    (4, 2, 0)
    """
    x = np.abs(np.asarray(values, dtype=float))
    largest = x[np.isfinite(x)].max(initial=0)
    if largest < 1e-9:
        return 2
    power = math.floor(math.log10(largest))
    return min(2 - power, 6) if power < 0 else min(max(3 - power, 0), 2)


def ledger(lines: Sequence[Line], heads: Sequence[str] = (), digits: int | None = None) -> str:
    """A table with a row for each line. Two `heads` stand over the halves of six-vectors."""
    right = [line.values for line in lines if line.marks is False]
    digits, rows = decimals(np.concatenate(right)) if digits is None else digits, []
    if heads:
        halves = (f'<td colspan="3" style="{SMALL};text-align:center">{h}</td>' for h in heads)
        axes = "".join(f'<td style="{SMALL};text-align:right"><i>{a}</i>&ensp;</td>' for a in "xyz")
        rows += [f"<tr><td></td>{''.join(halves)}</tr>", f"<tr><td></td>{axes}{axes}</tr>"]
    for line in lines:
        rule = "border-top:1px solid var(--rbd-soft);" * line.ruled
        words = line.words and f'<div style="{SMALL}">{html.escape(line.words)}</div>'
        symbol = line.symbol and mathml(line.symbol)
        cells = [f'<td style="{rule}padding:2px 0;text-align:left">{symbol}{words}</td>']
        for k, (x, marked) in enumerate(np.broadcast(line.values, line.marks)):
            text = f"{x:z.{digits}f}" if abs(x) < 1e6 else f"{x:.0e}"
            style = rule + "padding:2px 2px 2px 3px;font-size:11.5px;text-align:right;"
            style += "border-left:1px dashed #8888;" * bool(heads and k == 3)
            style += "opacity:0.5;" * (not text.strip("0."))
            style += "background:#ffb83055;opacity:1" * bool(marked)
            cells.append(f'<td style="{style}">{text.replace("-", "−")}</td>')
        style = f"background:none;color:{css(line.color)}" + ";font-weight:600" * line.ruled
        rows.append(f'<tr style="{style}">{"".join(cells)}</tr>')
    width = "width:100%;" * (len(lines[0].values) > 3)
    style = f"{width}border-collapse:collapse;font-size:12.5px;font-variant-numeric:tabular-nums"
    return f'<table class="rbd-ledger" style="{style}">{"".join(rows)}</table>'


def heat_map(M: Floats, shown: Any, marks: Any) -> str:
    """A matrix too large for its numbers: stronger for larger entries, over four powers of ten."""
    n = len(M)
    relative = np.abs(M) / (np.abs(M).max() or 1)
    shade = np.clip(np.log10(relative + 1e-300) + 5, 0, 4.5).astype(int)

    def squares(mask: Any, style: str) -> str:
        path = "".join(f"M{j} {i}h1v1h-1z" for i, j in np.argwhere(mask).tolist())
        return f'<path d="{path}" style="{style}"/>'

    fill = f"fill:{css('blue')};opacity:"
    paths = [squares(shown & (shade == k), f"{fill}{0.12 + 0.22 * k:.2f}") for k in range(5)]
    paths.append(squares(marks, f"fill:{css('highlight')}"))
    frame = "width:150px;height:150px;flex:none;border:1px solid var(--rbd-soft)"
    key = f'<span style="{SMALL}">A stronger blue is ten times larger. Blank is zero so far.</span>'
    return (
        f'<div style="display:flex;gap:8px;align-items:center">{mathml("M =")}'
        f'<svg viewBox="0 0 {n} {n}" style="{frame}">{"".join(paths)}</svg>{key}</div>'
    )


def progress(stages: Sequence[str], stage: str, title: str) -> str:
    """The passes in a row with the present one marked, and under them a title in plain text."""
    now = f"color:{css('ink')};font-weight:600;border-bottom:2px solid {css('highlight')}"
    strip = " › ".join(f'<span style="{now * (name == stage)}">{name}</span>' for name in stages)
    return (
        f'<div style="{SMALL};font-size:12px;line-height:1.5">{strip}</div>'
        f'<div style="margin-top:3px;font-weight:600">{html.escape(title)}</div>'
    )
