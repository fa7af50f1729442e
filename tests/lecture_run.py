"""Runs a lecture in a real kernel, for tests. The kernel imports this file too."""

import ast
import itertools
import json
import re
import shutil
import tempfile
from pathlib import Path

LECTURES = sorted((Path(__file__).parents[1] / "lectures").glob("[0-9]*.ipynb"))
_HERE = f"__import__('runpy').run_path({__file__!r})"


def folded(markdown, title):
    """The text that is folded away under `title`, or None."""
    pattern = rf"<details>\s*<summary>{title}</summary>(.*?)</details>"
    found = re.search(pattern, markdown, re.DOTALL)
    return found and found[1]


def exercises(cells):
    """The index of each exercise's code cell, and the Markdown that follows it."""
    return {
        i: after.source
        for i, (cell, after) in enumerate(itertools.pairwise(cells))
        if cell.cell_type == "code"
        and "rb.check(" in cell.source
        and after.cell_type == "markdown"
        and "<summary>Solution</summary>" in after.source
    }


def solution(markdown):
    blocks = re.findall(r"```python\n(.*?)```", folded(markdown, "Solution") or "", re.DOTALL)
    assert len(blocks) == 1, f"a solution needs one ```python block:\n{markdown}"
    return blocks[0]


def run(path):
    """Run the lecture with its exercises unsolved, then drive its scenes.

    Each folded solution is tried where it stands, on a copy of the variables. Returns the
    solutions' verdicts and a report on each scene.
    """
    import nbformat
    from nbclient import NotebookClient

    book = nbformat.read(path, as_version=4)
    own, cells, probes = book.cells, [], []
    to_solve = exercises(own)

    def probe(call):
        code = f"print('\\n' + __import__('json').dumps({_HERE}{call}))"
        probes.append(nbformat.v4.new_code_cell(code))
        cells.append(probes[-1])

    for i, cell in enumerate(own):
        cells.append(cell)
        if i in to_solve:
            probe(f"['try_solution']({solution(to_solve[i])!r}, dict(globals()))")
    probe("['drive_scenes']()")
    book.cells = cells
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(path.parent, folder, dirs_exist_ok=True)
        client = NotebookClient(book, timeout=600, kernel_name="python3", store_widget_state=False)
        client.execute(cwd=folder)

    def printed(cell):
        return "".join(out.text for out in cell.outputs if out.get("name") == "stdout")

    *verdicts, scenes = (json.loads(printed(cell).splitlines()[-1]) for cell in probes)
    return verdicts, scenes


# What follows runs in the lecture's kernel.


def try_solution(code, variables):
    *steps, last = ast.parse(code).body
    exec(compile(ast.Module(steps, []), "<solution>", "exec"), variables)
    verdict = eval(ast.unparse(last), variables)
    return {"passed": bool(verdict.passed), "check": ast.unparse(last), "said": repr(verdict)}


def drive_scenes():
    """Move each control to its ends, and all sliders to theirs under every option in turn."""
    from rbdlab import view
    from rbdlab.view.controls import Slider

    report = []
    for scene in view.scenes():
        start = dict(scene.settings)
        sliders = {name: c for name, c in scene.controls.items() if isinstance(c, Slider)}
        alone = [{name: end} for name, c in scene.controls.items() for end in c.extremes]
        options = [{}, *(change for change in alone if not change.keys() & sliders.keys())]
        corners = [{name: c.extremes[k] for name, c in sliders.items()} for k in (0, 1)]
        changes = [*alone, *(corner | option for corner in corners for option in options)]
        errors, spatial = [], "camera" in scene.content["items"]
        for settings in {str(start | change): start | change for change in changes}.values():
            try:
                scene.set(**settings)
            except Exception as error:
                errors.append(f"{settings}: {type(error).__name__}: {error}")
        counts = {"sliders": len(sliders), "controls": len(scene.controls)}
        report.append({"caption": scene.caption, "3d": spatial, "errors": errors, **counts})
    return report
