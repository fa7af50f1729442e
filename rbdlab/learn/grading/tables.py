"""Tables as spreadsheets save them, and CSV that a spreadsheet will not take for formulas."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from rbdlab.learn.problem_set import HomeworkError, identity

MAX_BYTES = 20_000_000
MAX_ROWS = 200_000
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table:
    headings: list[str]  # as they were typed
    header: list[str]  # as `label` spells them
    rows: list[tuple[int, list[str]]]  # with their line numbers, and as long as the header
    separator: str

    def column(self, name: str) -> int | None:
        return self.header.index(label(name)) if label(name) in self.header else None


def label(heading: str) -> str:
    """One spelling for "Student ID", "student_id" and "STUDENT-ID"."""
    return re.sub(r"[\W_]", "", identity(heading))


def read_table(path: Path, is_header: Callable[[list[str]], bool] | None) -> Table | None:
    """The rows under the first one whose labels `is_header` accepts; None if there is none.

    Without `is_header`, the table has no header.
    """
    for separator, rows in _readings(path):
        if is_header is None:
            return Table([""], [""], _body(rows, 0, [""]), separator)
        headers = [[label(cell) for cell in row] for row in rows[:50]]
        found = [n for n, header in enumerate(headers) if is_header(header)]
        if found:
            n = max(found, key=lambda n: sum(map(bool, headers[n])))  # a title is narrower
            return Table(rows[n], headers[n], _body(rows, n + 1, headers[n]), separator)
    return None


def _body(rows: list[list[str]], start: int, header: list[str]) -> list[tuple[int, list[str]]]:
    """Without empty rows, and without the header where it is repeated."""
    return [
        (line, [_unguarded(cell.strip()) for cell in row] + [""] * (len(header) - len(row)))
        for line, row in enumerate(rows[start:], start + 1)
        if any(map(str.strip, row)) and not _repeats(row, header)
    ]


def _repeats(row: list[str], header: list[str]) -> bool:
    return any(header) and all(label(a) == b for a, b in zip_longest(row, header, fillvalue=""))


def _readings(path: Path) -> list[tuple[str, list[list[str]]]]:
    """Each sheet of a workbook, or a text split at each separator, the likeliest first."""
    if path.stat().st_size > MAX_BYTES:
        raise HomeworkError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return [(",", sheet) for sheet in _sheets(path)]
    try:
        text = path.read_text(encoding="utf-8-sig")
        readings = [
            (s, list(csv.reader(io.StringIO(text), delimiter=s, skipinitialspace=True)))
            for s in ",;\t|"
        ]
    except (UnicodeError, csv.Error) as error:
        raise HomeworkError(f"{path} is no CSV in UTF-8. Save it as that ({error}).") from None
    return sorted(readings, key=lambda reading: -sum(len(row) > 1 for row in reading[1]))


def _sheets(path: Path) -> list[list[list[str]]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheets = [list(islice(sheet.values, MAX_ROWS + 1)) for sheet in book.worksheets]
        book.close()
    except Exception as error:  # a damaged workbook raises all sorts
        raise HomeworkError(f"{path} cannot be read as a workbook: {error}") from None
    if any(any(row) for rows in sheets for row in rows[MAX_ROWS:]):
        raise HomeworkError(f"{path} has more than {MAX_ROWS:,} rows.")
    return [[["" if x is None else str(x) for x in row] for row in rows] for rows in sheets]


def as_csv(rows: Iterable[Sequence[str | float | None]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([_guarded(x) for x in row] for row in rows)
    return text.getvalue()


def _guarded(cell: str | float | None) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else f"{cell:.10g}"
    return f"'{cell}" if cell.lstrip("' ").startswith(_FORMULA) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell.lstrip("' ").startswith(_FORMULA) else cell


def is_rounded(student: str) -> bool:
    """Whether a spreadsheet has turned a long ID into something like 2.02701E+11."""
    return bool(re.fullmatch(r"\d([.,]\d+)?E\+\d+", student, re.IGNORECASE))


def intact_id(student: str, where: str) -> str:
    if is_rounded(student):
        raise HomeworkError(
            f"{where}: a spreadsheet has rounded the ID to {student}. Format the column as text, "
            "and put the whole ID back."
        )
    return student


def same_id(student: str) -> str:
    """An ID as it survives a spreadsheet, which turns 00123 into 123 or 123.0."""
    key = identity(student)
    number = re.fullmatch(r"0*(\d+)(?:[.,]0{1,2})?", key)
    return number[1] if number else key
