"""Every lecture runs, with every control at its ends and every folded solution."""

import ast

import lecture_run
import nbformat
import pytest

each_lecture = pytest.mark.parametrize("path", lecture_run.LECTURES, ids=lambda path: path.stem)


def last_check(code):
    """The name of the exercise that the code checks last."""
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    checks = [call for call in calls if ast.unparse(call.func) == "rb.check"]
    return ast.unparse(max(checks, key=lambda call: call.lineno).args[0])


@each_lecture
def test_is_stored_without_outputs(path):
    book = nbformat.read(path, as_version=4)
    nbformat.validate(book)
    assert "widgets" not in book.metadata
    for cell in book.cells:
        assert not cell.get("outputs") and cell.get("execution_count") is None, cell.source


@each_lecture
def test_has_exercises_with_hints_and_solutions(path):
    cells = nbformat.read(path, as_version=4).cells
    exercises = lecture_run.exercises(cells)
    assert len(exercises) >= 3
    solutions = sum(cell.source.count("<summary>Solution</summary>") for cell in cells)
    assert solutions == len(exercises), "each solution must follow the cell that calls rb.check"
    for i, markdown in exercises.items():
        assert (lecture_run.folded(markdown, "Hint") or "").strip(), f"no hint in\n{markdown}"
        assert last_check(lecture_run.solution(markdown)) == last_check(cells[i].source)


@each_lecture
def test_runs_with_its_controls_and_solutions(path):
    verdicts, scenes = lecture_run.run(path)
    assert [verdict for verdict in verdicts if not verdict["passed"]] == []
    assert {scene["caption"]: scene["errors"] for scene in scenes if scene["errors"]} == {}
    assert all(scene["caption"].strip() for scene in scenes)
    with_sliders = [scene for scene in scenes if scene["sliders"]]
    assert len(with_sliders) >= 2
    assert any(scene["3d"] for scene in with_sliders)
