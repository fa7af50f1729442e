"""Every exercise of every lecture: its definition holds together and points somewhere real."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from rbdlab.learn import exercises
from rbdlab.learn.verify import faults

LECTURES = Path(__file__).parents[2] / "lectures"
each_exercise = pytest.mark.parametrize("problem", exercises.everything(), ids=lambda p: p.name)


def test_names_are_unique():
    names = Counter(problem.name for problem in exercises.everything())
    assert [name for name, count in names.items() if count > 1] == []


@each_exercise
def test_reference_passes_and_each_mistake_gets_its_own_diagnosis(problem):
    assert problem.kind != "written"
    assert list(faults(problem)) == []


@each_exercise
def test_reread_is_a_real_section(problem):
    assert problem.reread
    for lecture, section in {problem.reread, *(m.reread for m in problem.mistakes if m.reread)}:
        assert 0 <= lecture <= 16
        for notebook in LECTURES.glob(f"{lecture:02d}_*.ipynb"):
            cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
            text = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
            assert section in re.findall(r"^#+ (.*?)\s*$", text, re.MULTILINE)
