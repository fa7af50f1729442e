"""What the grader makes of the files that a class hands in."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
import sympy as sp
from homework.students import handed_in

import rbdlab as rb
from rbdlab.cli import main
from rbdlab.learn import Homework, handout, packing, records
from rbdlab.learn.grading import submissions
from rbdlab.learn.problem_set import SHIPPED, load


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def with_record(text, problem, **changes):
    book = json.loads(text)
    for output in (output for cell in book["cells"] for output in cell.get("outputs", ())):
        if output["data"][records.MIME].get("problem") == problem:
            output["data"][records.MIME] |= changes
    return json.dumps(book)


def pages():
    return {p.name: p.read_text(encoding="utf-8") for p in Path("grades-report").rglob("*.html")}


@pytest.mark.parametrize("form", ["folder", "zip", "zip in a folder"])
def test_each_bad_file_gets_its_row_and_the_rest_are_graded(form, hand_in, grade, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BYTES", 200_000)
    good = handed_in("twists", "s001")
    files = {
        "Ünï_123_assignsubmission_file_/hw (1).ipynb": (good, "graded"),
        "s002_attempt_hw.ipynb.txt": ("\ufeff" + handed_in("twists", "s002"), "graded"),
        "cut.ipynb": (good[:900], "corrupt"),
        "list.ipynb": ("[1]", "corrupt"),
        "deep.ipynb": ("[" * 100_000, "corrupt"),
        "bad.zip": ("PK", "corrupt"),
        "empty.ipynb": ("", "empty"),
        "no cells.ipynb": ('{"cells": []}', "empty"),
        "huge.ipynb": (good + " " * 200_000, "oversized"),
        "many.zip": (zipped({f"{n}.ipynb": "" for n in range(1001)}), "oversized"),
        "unrun.ipynb": (json.dumps(handout.notebook(load("twists"))), "not executed"),
        "other.ipynb": (handed_in("dynamics", "s004"), "wrong assignment"),
        "nobody.ipynb": (handed_in("twists", " "), "no ID"),
        "later.ipynb": (with_record(good, "camera", format=2), "newer format"),
        "scan.pdf": (b"%PDF\xff", "not a notebook"),
        "scan.zip": (zipped({"scan.pdf": ""}), "not a notebook"),
    }
    clutter = ["__MACOSX/._a.ipynb", ".DS_Store", "s002_attempt.txt", ".ipynb_checkpoints/a.ipynb"]
    export = {name: data for name, (data, _) in files.items()} | dict.fromkeys(clutter, "x")
    export["own.zip"] = zipped({"a/hw.ipynb": handed_in("twists", "s003"), "a/notes.txt": ""})
    for name, content in export.items() if form == "folder" else [("all.zip", zipped(export))]:
        hand_in(name, content)
    rows = grade(source="in/all.zip" if form == "zip" else "in")
    expected = {name: status for name, (_, status) in files.items()}
    assert {k: r["status"] for k, r in rows.items()} == expected | {"own.zip/a/hw.ipynb": "graded"}
    assert all(r["total"] == ("15" if r["status"] == "graded" else "0") for r in rows.values())


@pytest.mark.parametrize(
    "changes",
    [
        {"values": ["open('ran', 'w')"] * 4},
        {"values": [[float("nan")] * 6] * 4},
        {"values": [[10**400] * 6] * 4},
        {"values": [{"items": 1}, None, [], [[1], 2]]},
        {"values": [], "score": 3, "passed": True},
        {"status": "correct"},
        {"version": 7},
        {"student": "s002"},
    ],
    ids=str,
)
def test_an_edited_record_earns_nothing_and_nothing_is_run(changes, hand_in, grade):
    text = with_record(handed_in("twists", "s001"), "crane", **changes)
    hand_in("a", text.replace("hw.score()", "open('ran', 'w')"))
    assert grade()["a"]["total"] == "12"
    assert not Path("ran").exists()


def test_students_text_stays_text(hand_in, grade):
    ids = ["=1+1", "<b>", "@x", "../../up", "con", 'a","b']
    derivation = r"<script>x</script> $\text{<b>}\href{javascript:x}{y}$ ![](attachment:<b>)"
    for n, student in enumerate(ids):
        hand_in(f"-{n}", handed_in("twists", student, derivation=derivation))
    assert {row["student"] for row in grade().values()} == {"'=1+1", "'@x", *ids[1:2], *ids[3:]}
    assert len(pages()) == len(ids) + 2 == len(list(Path().rglob("*.html")))
    assert not re.search('<b>|<script|href="javascript', "".join(pages().values()))
    assert "&lt;script&gt;" in pages()["derivations.html"]
    marks = Path("twists-marks.csv")
    marks.write_bytes(marks.read_bytes().replace(b"'=1+1,invariants,", b"'=1+1,invariants,3"))
    assert grade("--force")["'-0"]["total"] == "18"


def test_one_id_in_two_files_is_flagged_for_the_instructor_alone(hand_in, grade):
    hand_in("first", handed_in("twists", "s001"))
    hand_in("second", handed_in("twists", " S001", {}))
    rows = grade()
    assert [(r["total"], r["flags"]) for r in rows.values()] == [
        ("15", "duplicate ID: also in second"),
        ("0", "duplicate ID: also in first"),
    ]
    assert "second" not in pages()["s001.html"].replace("second sensor", "")


def test_a_call_of_the_library_is_flagged(hand_in, grade):
    alias = rb.inverse_dynamics
    hand_in("a", handed_in("trees", "s001", {"world_rnea": lambda *state: alias(*state)}))
    row = grade()["a"]
    assert (row["total"], row["flags"]) == ("3", "world_rnea calls rbdlab.tree.rnea.rnea")


def test_a_derivations_photo_is_shown_from_a_file_of_its_own(hand_in, grade):
    text = "![](attachment:../a.png) ![](attachment:cut)"
    book = json.loads(handed_in("twists", "s001", derivation=text))
    (cell,) = (cell for cell in book["cells"] if cell["source"] == text)
    cell["attachments"] = {"../a.png": {"image/png": "cGhvdG8="}, "cut": {"image/png": "c"}}
    hand_in("a", json.dumps(book))
    assert grade()["a"]["total"] == "15"
    (address,) = re.findall('<img .*?src="(.*?)"', pages()["derivations.html"])
    assert Path("grades-report", address).read_bytes() == b"photo"


def test_last_terms_notebook(hand_in, grade):
    for student, term in ("a", "2027"), ("b", "2027"), ("c", "2026"):
        hand_in(student, handed_in("twists", student, term=term))
    assert ["2026" in row["flags"] for row in grade().values()] == [False, False, True]
    assert grade("--force", "--term", "2027")["c"]["status"] == "wrong assignment"


def test_report_counts_mistakes_and_names_their_section(hand_in, grade):
    hatch = load("twists").current["hatch"]
    for n, which in enumerate([2, 0, 2, 2]):
        hand_in(f"{n}", handed_in("twists", f"s{n}", {"hatch": hatch.mistakes[which]}))
    grade()
    pattern = r'<td title=".*?">(.*?) <span.*?"(\d+) students".*?<td>(.*?)</td>'
    section = "lecture 02, “Body twist and spatial twist”"
    assert re.findall(pattern, pages()["class.html"], re.DOTALL) == [
        ("cross product reversed", "3", section),
        ("v taken for the handle&#39;s velocity", "1", section),
    ]


def test_gradescope(hand_in, grade):
    def results(*options):
        assert main(["grade", "in", "--set", "twists", "--gradescope", "r.json", *options]) == 0
        return json.loads(Path("r.json").read_text(encoding="utf-8"))

    assert results()["score"] == 0
    camera, hatch = load("twists").problems[:2]
    hand_in("a", handed_in("twists", "s001", {"camera": camera, "hatch": hatch.mistakes[0]}))
    found = results("--student", "S001")
    assert found["score"] == 2
    assert [(t["score"], t["max_score"]) for t in found["tests"][:3]] == [(1, 1), (1, 2), (0, 2)]
    assert hatch.mistakes[0].diagnosis in found["tests"][1]["output"]
    found = results("--student", "s002")
    assert found["score"] == 0 and "not yours" in found["output"]
    hand_in("b", handed_in("twists", "s002"))
    assert "Hand in one notebook" in results()["output"]
    assert sorted(path.name for path in Path().iterdir()) == ["in", "r.json"]
    grade("--gradescope", "all")
    assert json.loads(Path("all/s002/results.json").read_text(encoding="utf-8"))["score"] == 15


def test_grading_where_the_files_lie_skips_its_own(hand_in, grade, monkeypatch):
    hand_in("a.ipynb", handed_in("twists", "s001"))
    monkeypatch.chdir("in")
    assert grade(source=".") == grade("--force", source=".") == grade(source=".", out="b.csv")


def test_a_source_that_cannot_be_used_is_named(hand_in, refusal):
    assert "nowhere does not exist" in refusal("grade", "nowhere")
    assert "holds no files" in refusal("grade", "in")
    assert "cannot be opened as a zip" in refusal("grade", str(hand_in("a.zip", "PK")))
    assert not Path("grades.csv").exists()


def test_a_function_comes_with_arguments_to_try():
    given = Homework("trees", "s001").problem("world_rnea")
    assert rb.inverse_dynamics(*given.example).shape == (3,)


def test_score_shows_the_last_answer_that_could_be_read():
    hw = Homework("dynamics", "s001")
    assert hw.check("skier", hw._set.current["skier"].answer) and hw.score().points == 3
    assert not hw.check("skier", sp.sin) and hw.score().points == 3
    assert not hw.check("skier", lambda *_: 1.0) and hw.score().points == 0


@pytest.mark.parametrize("name", SHIPPED)
def test_a_closed_set_can_carry_every_kind_of_input(name):
    problems = load(name)
    hw = Homework(packing.unpack(packing.pack_closed(problems, "", ["s001"])), "s001")
    for problem in problems.problems[:-1]:
        assert repr(hw.given(problem.name)) == repr(Homework(name, "s001").given(problem.name))
        assert not any(key.startswith("_") for key in hw._question(problem.name).given)
