"""Notebooks as students really leave them: cells rerun, copied, deleted and edited."""

import json
import math
import statistics
from pathlib import Path

import nbformat
import pytest
from homework.students import handed_in
from jupyter_client.manager import start_new_kernel

from rbdlab.learn import Homework, Problem, ProblemSet, handout, records
from rbdlab.learn.problem_set import load

SET = """
from rbdlab.learn import Problem, ProblemSet
weight = Problem(
    "weight", "?", given=lambda draw: {"m": draw.number(2, 90)}, answer=lambda m: 9.81 * m
)
SET = ProblemSet("own", "Own", [weight])
"""
OPEN = 'from rbdlab.learn import Homework\nhw = Homework("own.py", student)'
GIVEN, RIGHT = 'p1 = hw.given("weight")', 'hw.check("weight", 9.81 * p1.m)'
BLANK, WRONG, SCORE = 'hw.check("weight", ...)', 'hw.check("weight", p1.m)', "hw.score()"


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel, grade, tmp_path):
    """Runs code, and returns it as cells with their outputs."""

    def cell(source):
        outputs = []

        def keep(message):
            assert message["msg_type"] != "error", message["content"]
            if message["msg_type"] in ("display_data", "execute_result"):
                outputs.append(nbformat.v4.output_from_msg(message))

        kernel.execute_interactive(source, output_hook=keep, timeout=300)
        return {"cell_type": "code", "source": source, "outputs": outputs}

    Path("own.py").write_text(SET, encoding="utf-8")
    cell(f"%reset -f\nimport os; os.chdir({str(tmp_path)!r})")
    return lambda *sources: [cell(source) for source in sources]


@pytest.fixture
def start(run):
    return run('student = "s001"', OPEN, GIVEN)


@pytest.fixture
def graded(hand_in, grade):
    def row(*cells):
        hand_in("a", json.dumps({"cells": cells}))
        found = grade("--set", "own.py", "--force")["a"]
        return found["student"], found["total"], found["flags"]

    return row


def shown(cell):
    return cell["outputs"][-1]["data"]["text/plain"]


def test_what_the_score_shows_counts_though_the_cell_is_deleted(run, start, graded):
    _, score = run(RIGHT, SCORE)
    assert "<table" in score["outputs"][-1]["data"]["text/html"]
    assert graded(*start, score) == ("s001", "1", "")
    assert graded(*start, *run(WRONG), score) == ("s001", "0", "")  # a later answer replaces it


def test_a_blank_copy_of_a_cell_undoes_nothing(run, start, graded):
    right, blank, score = run(RIGHT, BLANK, SCORE)
    assert "still counts" in shown(blank) and "1 of 1" in shown(score)
    assert graded(*start, right, blank, score) == ("s001", "1", "")
    assert graded(*start, blank) == ("s001", "1", "")  # the same cell, run again


def test_the_score_says_when_it_has_not_seen_all_checks(run, start, graded):
    right, again, score = run(RIGHT, OPEN, SCORE)
    assert "run all cells" in shown(score)
    assert graded(start[0], again, right, score) == ("s001", "1", "")


@pytest.mark.parametrize("ran", [WRONG, BLANK])
def test_an_answer_edited_after_its_check_is_flagged(run, start, graded, ran):
    check, score = run(ran, SCORE)
    assert graded(*start, check | {"source": f"{ran} \r\n"}, score) == ("s001", "0", "")
    row = graded(*start, check | {"source": RIGHT}, score)
    assert row == ("s001", "0", "weight was edited after its last check")
    page = Path("grades-report/feedback/s001.html").read_text(encoding="utf-8")
    assert "did not run it again" in page


def test_a_student_who_changes_the_id_halfway_is_told(run, start, graded):
    typed, check, score = run('student = "s002"', RIGHT, SCORE)
    assert "former ID" in shown(check) and "former ID" in shown(score)
    opened, check = run(OPEN, RIGHT)
    assert "under another ID" in shown(check)
    given, check, score = run(GIVEN, RIGHT, SCORE)
    assert "again" not in shown(check)
    assert graded(typed, opened, given, check, score) == ("s002", "1", "")


def test_of_two_id_cells_the_one_in_use_counts(run, graded):
    cells = run('student = "s01"', 'student = "s001"', OPEN, GIVEN, RIGHT)
    assert graded(*cells) == ("s001", "1", "")


@pytest.mark.parametrize(
    "order, waits",
    [("smt", 1), ("sme", 0), ("st", 1), ("s", 0), ("smet", 1), ("stesme", 1), ("smeste", 1)],
)
def test_a_derivation_is_found_wherever_it_stands_in_its_section(order, waits, hand_in, grade):
    """The letters are the start, the prompt to write in, the student's text, and the end."""
    book = json.loads(handed_in("twists", "s001"))
    *before, start, prompt, end, closing, score = book["cells"]
    cells = {"s": start, "m": prompt, "t": prompt | {"source": "My proof."}, "e": end}
    problem = handout.notebook(load("trees"))["cells"][3]
    for following in closing, problem:
        book["cells"] = [*before, *map(cells.get, order), following, score]
        hand_in("a", json.dumps(book))
        assert grade("--force")["a"]["invariants"] == ("" if waits else "0")
        page = Path("grades-report/derivations.html").read_text(encoding="utf-8")
        assert page.count("My proof.") == waits and records.WRITTEN_ADVICE not in page


def test_a_derivation_without_its_opening_waits_for_a_mark(hand_in, grade):
    hand_in("a", handed_in("twists", "s001", derivation="x").replace("<!-- derivation", ""))
    row = grade()["a"]
    assert row["invariants"] == "" and "invariants is gone" in row["flags"]
    assert "s001,invariants,," in Path("twists-marks.csv").read_text(encoding="utf-8")


def test_only_the_likely_mix_up_of_degrees_earns_credit():
    slope = Problem(
        "slope", "?", given=lambda: {"alpha": 0.5}, answer=lambda alpha: math.sin(alpha)
    )
    hw = Homework(ProblemSet("own", "Own", [slope]), "s001")
    assert hw.check("slope", math.sin(math.radians(0.5))).mistake.name == "degrees"
    assert hw.check("slope", math.sin(math.degrees(0.5))).mistake is None


def test_a_handout_does_not_replace_the_set(grade, refusal):
    Path("own.py").write_text(SET, encoding="utf-8")
    assert ".ipynb" in refusal("handout", "own.py", "--out", "own.py", "--force")
    assert Path("own.py").read_text(encoding="utf-8") == SET


def test_an_error_is_traced_to_the_students_line_and_not_to_pythons():
    mean = Problem("mean", "?", inputs=lambda: {"x": []}, answer=0)
    result = Homework(ProblemSet("own", "Own", [mean]), "s001").check(
        "mean", lambda x: statistics.mean(x)
    )
    assert "lambda x: statistics.mean(x)" in result.message
