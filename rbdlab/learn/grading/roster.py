"""The list of who is in the class."""

import re
from dataclasses import dataclass
from pathlib import Path

from rbdlab.learn.grading.tables import Table, intact_id, label, read_table, same_id
from rbdlab.learn.problem_set import HomeworkError

# Headings of the column of IDs, the surest first. Canvas' "ID" is its own, not the university's.
ID_HEADINGS = (
    ("studentid", "studentnumber", "studentno", "sid", "sisuserid", "idnumber", "orgdefinedid"),
    ("matriculationnumber", "matrikelnummer", "netid", "userid", "id"),
    ("username", "login", "sisloginid"),
    ("student",),
    ("email", "emailaddress"),
)
NAME_HEADINGS = (
    ("name",),
    ("fullname",),
    ("studentname",),
    ("firstname", "lastname"),
    ("firstname", "surname"),
    ("student",),
)


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""


def read_roster(path: Path, id_column: str | None = None) -> list[Student]:
    """Each student once, from a table with a header, or from a bare list of IDs."""
    wanted = ((label(id_column),),) if id_column else ID_HEADINGS
    known = {heading for group in wanted for heading in group}
    table = read_table(path, lambda row: not known.isdisjoint(row))
    if table:
        found = next(hits for g in wanted if (hits := [h for h in table.header if h in g]))
        if len(found) > 1:
            raise HomeworkError(f"{path}: which of {found} holds the IDs? Say so with --id-column.")
        column = table.header.index(found[0])
    else:
        table, column = _bare_list(path, id_column), 0
    others = set(table.header) - {table.header[column]}
    naming = next((group for group in NAME_HEADINGS if others.issuperset(group)), ())
    students: dict[str, Student] = {}
    for line, row in table.rows:
        id_ = intact_id(row[column], f"{path}, line {line}")
        name = " ".join(word for h in naming for word in row[table.header.index(h)].split())
        is_remark = id_.startswith("#") and len(row) > 1 and not any(row[1:])
        if label(id_) and not is_remark:
            id_ = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", id_)
            students.setdefault(same_id(id_), Student(id_, name))
    if not students:
        raise HomeworkError(f"{path} lists no students.")
    return list(students.values())


def _bare_list(path: Path, id_column: str | None) -> Table:
    table = read_table(path, None)
    if id_column or table is None or any(any(row[1:]) for _, row in table.rows):
        looked_for = repr(id_column) if id_column else "such as 'Student ID', 'ID' or 'Username'"
        raise HomeworkError(f"{path} has no column {looked_for}. Name the IDs' with --id-column.")
    return table
