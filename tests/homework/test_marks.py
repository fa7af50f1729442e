"""Rosters and marks as spreadsheets save them. Nothing entered by hand is ever lost."""

import csv
from pathlib import Path

import openpyxl
import pytest
from homework.students import handed_in

from rbdlab.learn.grading.roster import Student, read_roster
from rbdlab.learn.problem_set import HomeworkError

MARKS, GRADES = Path("twists-marks.csv"), Path("grades.csv")


@pytest.fixture
def rows(hand_in, grade):
    for student in ("s001", "007"):
        hand_in(student, handed_in("twists", student, derivation="$x$"))
    hand_in("cut.ipynb", "{")
    return grade()


def save(rows, separator=","):
    with GRADES.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows["s001"], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows.values())
    return GRADES.read_bytes()


def kept():
    return [path.read_bytes() for path in sorted(Path("grades-history").glob("*.csv"))]


def test_marks_survive_regrades_and_their_file_only_grows(rows, grade, hand_in):
    assert (rows["s001"]["invariants"], rows["s001"]["total"]) == ("", "15")
    assert "s001,invariants,," in MARKS.read_text(encoding="utf-8-sig")
    typed = "Marks\n\nPoints;Student;Problem;Comment\n2,5;S001;Invariants;Good <b>\n9;7;total;\n"
    MARKS.write_text(typed + "4;s009;total;On paper", encoding="utf-8")
    hand_in("late", handed_in("twists", "s003", derivation="y"))
    for out in ("grades.csv", "grades.csv", "other.csv"):
        found = grade("--force", out=out)
        assert [found[k]["total"] for k in ("s001", "007", "s009")] == ["17.5", "9", "4"]
    text = MARKS.read_text(encoding="utf-8")
    assert text.startswith(typed) and text.count(";s003;invariants;") == 1
    assert "Good &lt;b&gt;" in Path("grades-report/feedback/s001.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "separator, out", [(",", "grades.csv"), (";", "grades.csv"), (",", "b.csv")]
)
def test_points_typed_into_the_grades_survive(rows, grade, separator, out):
    rows["s001"] |= {"student": "2.0E+11", "invariants": "2,5", "crane": "0", "total": "14.5"}
    rows["007"] |= {"student": "7", "total": "11"}
    rows["cut.ipynb"] |= {"student": "s005", "camera": "1"}
    edited = save(rows, separator)
    for _ in range(2):
        found = grade("--force", out=out)
        assert [found[k]["total"] for k in ("s001", "007", "s005")] == ["14.5", "11", "1"]
    assert edited in [GRADES.read_bytes(), *kept()]
    assert MARKS.read_text(encoding="utf-8").count("s001,crane,0") == 1
    with MARKS.open("a", encoding="utf-8") as file:
        file.write("s001,crane,1,\n")
    row = grade("--force", out=out)["s001"]
    assert (row["total"], row["flags"]) == ("15.5", "crane was marked 0, then 1")


def test_added_columns_survive(rows, grade):
    rows["s001"] |= {"Late penalty": "-2", "Note": "=ill"}
    save(rows)
    for _ in range(2):
        row = grade("--force")["s001"]
        assert (row["Late penalty"], row["Note"]) == ("-2", "'=ill")


def test_grades_are_replaced_only_when_asked_and_a_copy_stays(rows, grade, hand_in, refusal):
    rows["s001"]["total"] = "1"
    edited = save(rows)
    assert "--force" in refusal("grade", "in") and GRADES.read_bytes() == edited
    other = hand_in("../next/s001", handed_in("dynamics", "s001")).parent
    assert grade("--force", source=str(other))["s001"]["total"] == "15"
    second = GRADES.read_bytes()
    assert grade("--force")["s001"]["total"] == "1"
    assert kept() == [edited, second]


def test_a_strangers_file_is_kept(grade, hand_in):
    hand_in("a", handed_in("twists", "s001"))
    GRADES.write_bytes(b"caf\xe9")
    grade("--force")
    assert kept() == [b"caf\xe9"]


@pytest.mark.parametrize(
    "row, changes, cause",
    [("s001", {"crane": "good"}, "line 3: 'good'"), ("cut.ipynb", {"total": "3"}, "student's ID")],
)
def test_an_entry_that_cannot_be_kept_stops_the_regrade(rows, refusal, row, changes, cause):
    rows[row] |= changes
    before = save(rows), MARKS.read_bytes()
    assert cause in refusal("grade", "in", "--force")
    assert (GRADES.read_bytes(), MARKS.read_bytes()) == before


@pytest.mark.parametrize(
    "line, cause",
    [
        ("s001,crain,1,", "'crain'"),
        ("s001,crane,2/3,", "'2/3'"),
        ("s001,crane,2,5", "a point"),
        ("2.02701E+11,crane,2,", "rounded"),
    ],
)
def test_a_faulty_mark_stops_the_regrade(rows, refusal, line, cause):
    MARKS.write_text(f"student,problem,points,comment\n{line}\n", encoding="utf-8")
    assert cause in refusal("grade", "in", "--force") and kept() == []


@pytest.mark.parametrize(
    "options",
    ["--out twists-marks.csv", "--out r.csv --roster r.csv", "--marks m.xlsx", "--out g.xlsx"],
)
def test_other_files_are_not_written_over(rows, refusal, options):
    before = MARKS.read_bytes()
    assert options.split()[1] in refusal("grade", "in", "--force", *options.split())
    assert MARKS.read_bytes() == before


def test_roster_adds_names_and_the_missing(rows, grade):
    Path("roster.csv").write_text("ID,Name\n7,Name A\ns002,Name B\n", encoding="utf-8")
    found = grade("--force", "--roster", "roster.csv")
    assert [found["007"][k] for k in ("name", "total")] == ["Name A", "15"]
    assert [found["s002"][k] for k in ("status", "total")] == ["missing", "0"]
    assert found["s001"]["flags"] == "not on the roster"


@pytest.mark.parametrize(
    "text",
    [
        "Student ID,Name\n1001,Ä B\ns002,C D\n",
        "\ufeffClass list, spring\r\n\r\nNAME ; student_id\r\nÄ B;1001,0\r\n;\r\nC D; s002 \r\n",
        "First name\tSurname\tID number\nÄ\tB\t1001\nC\tD\ts002",
        "Student,ID,SIS User ID\n    Points Possible,,\nÄ B,55,1001\nC D,56,s002\n",
    ],
)
def test_roster_as_saved(text, tmp_path):
    (path := tmp_path / "roster.csv").write_bytes(text.encode())
    assert read_roster(path) == [Student("1001", "Ä B"), Student("s002", "C D")]


def test_roster_as_a_workbook_or_a_bare_list(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Spring"], [], ["Username"], [1001], ["s002"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.txt").write_text("1001\n\ns002\n---\n", encoding="utf-8")
    for name in ("a.xlsx", "a.txt"):
        assert read_roster(tmp_path / name) == [Student("1001"), Student("s002")]


@pytest.mark.parametrize(
    "data, cause",
    [(b"ID\n2.02701E+11", "rounded"), (b"a,b\n1,2", "--id-column"), (b"ID\n\xe9", "UTF-8")],
)
def test_a_roster_that_cannot_be_trusted_is_refused(data, cause, tmp_path):
    (path := tmp_path / "roster.csv").write_bytes(data)
    with pytest.raises(HomeworkError, match=cause):
        read_roster(path)
