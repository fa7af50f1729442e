"""The guide's test cells, in nbgrader and in Otter themselves."""

import csv
import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

GUIDE = (Path(__file__).parents[2] / "docs" / "instructors.md").read_text(encoding="utf-8")
NBGRADER_CELL, OTTER_TEST = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)[-2:]
STUDENTS = {"right": "rb.se3.Ad(H)", "wrong": "rb.se3.Ad(H).T"}


def needs(package):
    return pytest.mark.skipif(not find_spec(package), reason="needs the group `graders`")


def write(path, formula, *more, **metadata):
    answer = new_code_cell(f"def adjoint(H):\n    return {formula}", metadata=metadata)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [new_code_cell("import rbdlab as rb"), answer, *more]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def run(folder, *command):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, env=env, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


@needs("nbgrader")
def test_nbgrader(tmp_path):
    def role(name, **fields):
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        return {"nbgrader": plain | {"grade_id": name} | fields}

    test = new_code_cell(NBGRADER_CELL, metadata=role("test", grade=True, locked=True, points=2))
    folders = {f"submitted/{student}": formula for student, formula in STUDENTS.items()}
    for folder, formula in (folders | {"source": "..."}).items():
        write(tmp_path / folder / "hw/hw.ipynb", formula, test, **role("answer", solution=True))
    (tmp_path / "nbgrader_config.py").write_text("c.ClearSolutions.enforce_metadata = False")
    for step in (["generate_assignment", "hw"], ["autograde", "hw"], ["export"]):
        run(tmp_path, "nbgrader", *step)
    with open(tmp_path / "grades.csv", encoding="utf-8") as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"right": 2, "wrong": 0}
    assert "transposed" in (tmp_path / "autograded/wrong/hw/hw.ipynb").read_text(encoding="utf-8")


@needs("otter")
def test_otter(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/q1.py").write_text(OTTER_TEST, encoding="utf-8")
    run(tmp_path, "otter", "generate")
    found = {}
    for student, formula in STUDENTS.items():
        write(tmp_path / f"{student}.ipynb", formula)
        run(tmp_path, "otter", "run", "--no-logo", "-a", "autograder.zip", f"{student}.ipynb")
        results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
        (found[student],) = (test for test in results["tests"] if test["name"] == "q1")
    assert (found["right"]["score"], found["wrong"]["score"]) == (2, 0)
    assert "transposed" in found["wrong"]["output"]
