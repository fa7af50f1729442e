"""A robot's recorded motion and torques, read from a CSV file as people save them."""

import csv
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from rbdlab.files.headers import UNITS, Choice, Column, key, match
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.model import Model

MAX_BYTES = 2**30
MAX_LINE = 100_000  # characters
MAX_TITLE = 100  # lines above the header
CHUNK = 4096  # rows at a time, so that the text is never held whole


class Recording(NamedTuple):
    """A row for each time, in the order of `rb.identify(model, *recording)`."""

    t: Array
    q: Array
    tau: Array
    qd: Array | None = None


def load_recording(
    path: str | os.PathLike[str], model: Model | Sequence[str], columns: Choice | None = None
) -> Recording:
    """Read a CSV file, in SI units and in the order of the model's joints (or of these names).

    Headers such as "time", "q_elbow", "Elbow torque (N m)" and "vel2" are recognised. For others,
    `columns` maps "t", "q", "tau" or "qd" to a list of headers, to a dict {joint: header}, or to a
    pattern such as "enc_{joint}" or "pos{n}". `{"qd": None}` leaves the velocities out.
    """
    path, joints = Path(path).expanduser(), _joints(model)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path.name} has {size:,} bytes, and the limit is {MAX_BYTES:,}")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        try:
            table = _read(_lines(file), joints, columns or {})
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path.name}: {error}") from None
    t, q, tau, qd = np.hsplit(table, [1, 1 + len(joints), 1 + 2 * len(joints)])
    return Recording(t[:, 0], q, tau, qd if qd.size else None)


def _joints(model: Model | Sequence[str]) -> list[str]:
    if isinstance(model, Model) and any(body.joint.nv > 1 for body in model.bodies):
        raise ValueError("a recording's file has one column for each joint: none may be floating")
    joints = model.joint_names if isinstance(model, Model) else model
    if isinstance(joints, str) or not joints or not all(isinstance(j, str) for j in joints):
        raise TypeError(
            f"expected a model with joints, or a list of their names, got {model!r:.80}"
        )
    return list(joints)


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if "\0" in line:
            raise ValueError("this is not UTF-8 text. Save it as 'CSV UTF-8'.")
        if len(line) > MAX_LINE:
            raise ValueError(f"row {number} is longer than the limit of {MAX_LINE:,} characters")
        yield line


def _read(lines: Iterator[str], joints: list[str], chosen: Choice) -> Array:
    """The wanted columns as one array."""
    above, delimiter, width, columns = _find_header(lines, joints, chosen)
    reader = csv.reader(
        map(str.strip, lines) if delimiter == " " else lines,
        delimiter=delimiter,
        skipinitialspace=True,
    )
    wanted, numbers = itemgetter(*(column.index for column in columns)), _Numbers(columns)

    def rows() -> Iterator[tuple[int, tuple[str, ...]]]:
        for cells in reader:
            if not (cells and cells[0].strip()) and not "".join(cells).strip():
                continue
            if cells[0].startswith("# "):  # a comment, and not a spreadsheet's #DIV/0!
                continue
            row = above + reader.line_num
            if len(cells) > width and "".join(cells[width:]).strip():
                raise ValueError(
                    f"row {row} has {len(cells)} cells, and the header has {width}."
                    " With decimal commas, separate the cells by semicolons."
                )
            yield row, wanted(cells + [""] * (width - len(cells)))

    parts: list[Array] = []
    places, remaining = [], rows()
    while chunk := list(islice(remaining, CHUNK)):
        if not parts and _are_units(chunk[0][1], columns):
            units = (cell.strip(" ()[]-") for cell in chunk.pop(0)[1])
            columns = [replace(c, unit=u or c.unit) for c, u in zip(columns, units, strict=True)]
        places.append(np.array([row for row, _ in chunk], dtype=int))
        parts.append(numbers.of(chunk))
    if not sum(map(len, parts)):
        raise ValueError("there are no rows below the header")
    table = np.concatenate(parts)
    if (back := np.flatnonzero(np.diff(table[:, 0]) < 0)).size:
        k = back[0] + 1
        raise ValueError(
            f"row {np.concatenate(places)[k]}, column {columns[0].header!r}: the time goes back,"
            f" from {table[k - 1, 0]:.12g} to {table[k, 0]:.12g}"
        )
    table *= [column.factor for column in columns]
    return table


def _are_units(cells: Sequence[str], columns: Sequence[Column]) -> bool:
    """Whether this is a row of units below the header, in which a dash stands for none."""
    known = (key(cell) in UNITS[c.quantity] for cell, c in zip(cells, columns, strict=True))
    return not re.search(r"\d", "".join(cells)) and (any(known) or not key("".join(cells)))


def _find_header(
    lines: Iterator[str], joints: list[str], chosen: Choice
) -> tuple[int, str, int, list[Column]]:
    """The header's row, the delimiter, the number of cells, and the columns that are wanted."""
    most, problem = 0, ValueError("there is no header that names the columns")
    for row, line in enumerate(islice(lines, MAX_TITLE + 1), 1):
        for delimiter in ",;\t| ":
            text = line.lstrip("#").strip(" \n")
            header = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            words = sum(bool(re.match(r"\W*[^\W\d]", cell)) for cell in header)
            if words <= 2 * len(joints) and (words <= most or words < 2):
                continue
            try:
                return row, delimiter, len(header), match(header, joints, chosen)
            except ValueError as error:
                if words > most and (delimiter != " " or not most):  # the likeliest header so far
                    most, problem = words if delimiter != " " else 1, error
    raise problem


class _Numbers:
    """Turns cells into numbers. A file has decimal points or decimal commas, never both."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns, self.mark = columns, ""

    def of(self, chunk: list[tuple[int, tuple[str, ...]]]) -> Array:
        text = ";".join([";".join(cells) for _, cells in chunk])
        marks = {mark for mark in ".," if mark in text} | set(self.mark)
        if len(marks) < 2 and "_" not in text:
            with suppress(ValueError):  # then the slow way finds the cell
                flat = np.array(text.replace(",", ".").split(";"), dtype=float)
                if np.isfinite(flat).all():
                    self.mark = "".join(marks)
                    return flat.reshape(len(chunk), len(self.columns))
        pairs = [(row, zip(self.columns, cells, strict=True)) for row, cells in chunk]
        flat = np.array([self._one(row, *pair) for row, cells in pairs for pair in cells])
        return flat.reshape(len(chunk), len(self.columns))

    def _one(self, row: int, column: Column, cell: str) -> float:
        where, text = f"row {row}, column {column.header!r}", cell.strip().replace("−", "-")
        if not text:
            raise ValueError(f"{where} is empty. Fill it in, or delete the row.")
        if grouped := re.fullmatch(r"[-+]?\d{1,3}([\s.,'’])\d{3}(\1\d{3})*(?!\1)[.,]\d+", text):
            text = text.replace(grouped[1], "")
        text = re.sub(r"(?<=\d)[\xa0\u202f'’](?=\d{3})", "", text)
        found = re.fullmatch(r"[-+]?(?=[.,]?\d)\d*(?:([.,])\d*)?([eE][-+]?\d+)?", text)
        if not found or not np.isfinite(value := float(text.replace(",", "."))):
            raise ValueError(f"{where}: {cell!r:.40} is not a number")
        self.mark = self.mark or found[1] or ""
        if found[1] and found[1] != self.mark:
            raise ValueError(
                f"{where}: {cell!r:.40} has a {found[1]!r}, but the numbers before it have the"
                f" decimal mark {self.mark!r}. Use one mark, and no separator of thousands."
            )
        return value
