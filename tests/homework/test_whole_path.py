"""From the notebook that is handed out, through a real kernel, to the grades."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

from rbdlab.cli import main
from rbdlab.learn import packing, records
from rbdlab.learn.problem_set import SHIPPED, load

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
GUIDE = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
OWN_SET, CORRECTION = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)[:2]
HOISTS = {
    "hoist": "p1.m * p1.r * (9.81 + p1.a) + p1.J * p1.a / p1.r",
    "free_fall": "9.81 * p2.m * r**2 / (p2.m * r**2 + J)",
    "hook": "lambda f, r: [*so3.tilde(r) @ f, *f]",
}


@pytest.fixture(scope="module")
def solve(tmp_path_factory):
    """Fills in a notebook and runs it, in one kernel whose variables are cleared each time."""
    kernel, folder = AsyncKernelManager(kernel_name="python3"), tmp_path_factory.mktemp("kernel")

    def run(path, student, answers, derivation=None):
        book = nbformat.read(path, 4)
        for cell in book.cells:
            cell.source = cell.source.replace('student = ""', f"student = {student!r}")
            if cell.source == records.WRITTEN_PROMPT and derivation:
                cell.source = derivation
            for name, code in answers.items():
                cell.source = re.sub(rf'(check\("{name}", )\w+', rf"\g<1>{code}", cell.source)
        setup = f"%reset -f\nimport sys; sys.path.append({str(HERE.parent)!r})"
        book.cells.insert(0, nbformat.v4.new_code_cell(f"{setup}\nfrom homework import students"))
        client = NotebookClient(book, kernel, timeout=300, store_widget_state=False)
        try:
            client.execute(cwd=folder)
        finally:
            client.kc.stop_channels()
        del book.cells[0]
        return nbformat.writes(book)

    yield run
    if kernel.has_kernel:
        run_sync(kernel.shutdown_kernel)(now=True)


def last_output(text):
    return "".join(json.loads(text)["cells"][-1]["outputs"][-1]["data"]["text/plain"])


def page(student):
    return Path(f"grades-report/feedback/{student}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_class_gets_the_scores_expected(name, solve, hand_in, grade):
    (path,) = ROOT.glob(f"lectures/homework/*_{name}.ipynb")
    checked = [p for p in load(name).problems if p.kind != "written"]

    def right(problem, whose="student"):
        return f"students.right({name!r}, {problem.name!r}, {whose})"

    # By student and problem: the answer, and its share of the points.
    plans = {
        "right": {p: (right(p), 1) for p in checked},
        "half": {p: (right(p), 1) for p in checked[::2]},
        "copier": {p: (right(p, "'right'"), p.kind == "function") for p in checked},
    }
    for p in checked:
        for n, mistake in enumerate(p.mistakes):
            code = f"students.mistaken({name!r}, {p.name!r}, student, {n})"
            plans.setdefault(f"slip{n}", {})[p] = code, 0 if mistake.credit == 0 else 0.5
    saved = {}
    for student, plan in plans.items():
        saved[student] = solve(path, student, {p.name: code for p, (code, _) in plan.items()})
        hand_in(student, saved[student])
    hand_in("renamed", saved["right"].replace("student = 'right'", "student = 'renamed'"))
    hand_in("untouched", solve(path, "", {}))

    rows, report = grade(), Path("grades-report/class.html").read_text(encoding="utf-8")
    for student, plan in plans.items():
        points = {p.name: p.points * plan.get(p, ("", 0))[1] for p in checked}
        assert {key: float(rows[student][key]) for key in points} == points, student
        assert (rows[student]["status"], rows[student]["flags"]) == ("graded", "")
        assert float(rows[student]["total"]) == (total := sum(points.values()))
        assert f"\n{total:g} of {sum(p.points for p in checked)} " in last_output(saved[student])
    assert f"Still open: {', '.join(p.name for p in checked[1::2])}." in last_output(saved["half"])
    assert "belongs to `half`" in last_output(saved["half"])
    for mistake in (m for p in checked for m in p.mistakes):
        assert mistake.name.replace("'", "&#39;") in report
    assert rows["renamed"]["total"] == "0" and "'right'" in rows["renamed"]["flags"]
    assert "They are not yours" in page("renamed")
    assert rows["untouched"]["status"] == "no ID"
    assert "it is not yours yet" in last_output(Path("in/untouched").read_text(encoding="utf-8"))


def test_the_guides_set_and_its_correction(solve, hand_in, grade, refusal, capsys):
    Path("hoists.py").write_text(OWN_SET, encoding="utf-8")
    assert main(["handout", "hoists.py", "--term", "2027-spring"]) == 0
    assert "Warning" not in capsys.readouterr().err
    assert "exists" in refusal("handout", "hoists.py")
    hand_in("a", solve("hoists.ipynb", "s001", HOISTS, "The cord does not stretch."))
    lazy = {"hoist": "p1.m * p1.r * (9.81 + p1.a)", "hook": "lambda f, r: se3.wrench(f, r)"}
    hand_in("b", solve("hoists.ipynb", "s002", lazy))
    assert "--set" in refusal("grade", "in")
    rows = grade("--set", "hoists.py")
    assert [rows["a"][k] for k in ("total", "why", "flags")] == ["4", "", ""]
    assert [rows["b"][k] for k in ("total", "flags")] == ["2", "hook calls rbdlab.se3.wrench"]

    other_answer = CORRECTION.replace("version=2", "version=2, answer=1.0, mistakes=[]")
    Path("hoists.py").write_text(f"{OWN_SET}\n{other_answer}", encoding="utf-8")
    assert grade("--set", "hoists.py", "--force") == rows
    assert main(["handout", "hoists.py", "--term", "2027-spring", "--force"]) == 0
    hand_in("c", solve("hoists.ipynb", "s003", {"hoist": "1"}))
    assert grade("--set", "hoists.py", "--force")["c"]["hoist"] == "2"
    Path("hoists.py").write_text(OWN_SET, encoding="utf-8")
    row = grade("--set", "hoists.py", "--force")["c"]
    assert row["hoist"] == "" and "no version 2" in row["flags"]


def test_a_closed_set_gives_nothing_away(solve, hand_in, grade, refusal):
    Path("hoists.py").write_text(OWN_SET.replace("credit=0.5", "closed=True"), encoding="utf-8")
    Path("roster.csv").write_text("Student ID\ns001\ns002\n", encoding="utf-8")
    assert "--roster" in refusal("handout", "hoists.py")
    assert main(["handout", "hoists.py", "--roster", "roster.csv"]) == 0
    cells = nbformat.read("hoists.ipynb", 4).cells
    closed = packing.unpack(cells[2].source.split('"')[1])
    everything = repr(closed) + "".join(cell.source for cell in cells)
    assert not re.search("What else speeds up|lambda|s001|J . a", everything)
    with pytest.raises(ValueError, match="no numbers for the ID 's003'"):
        closed.sheet("s003")

    saved = solve("hoists.ipynb", " S001", HOISTS | {"hoist": "p1.m * p1.r * (9.81 + p1.a)"})
    assert saved.count("The feedback comes with your grade") >= 3
    assert not re.search("Correct|Not yet|What else speeds up", saved)
    hand_in("a", saved)
    assert grade("--set", "hoists.py", "--gradescope", "results.json")["a"]["total"] == "3"
    assert "What else speeds up?" in page("s001")
    tests = json.loads(Path("results.json").read_text(encoding="utf-8"))["tests"]
    assert {test["visibility"] for test in tests} == {"after_published"}


def test_a_notebook_of_format_1(hand_in, grade):
    """It was saved by JupyterLab. Never make it anew: every release must grade it as it is."""
    hand_in("a", (HERE / "format_1.json").read_bytes())
    row = grade()["a"]
    assert list(row.values())[:12] == [
        "s001",
        "",
        "10",
        "18",
        "graded",
        "1",
        "1",
        "2",
        "3",
        "3",
        "0",
        "",
    ]
    assert "v points the opposite way" in page("s001")
    assert "<math" in Path("grades-report/derivations.html").read_text(encoding="utf-8")
