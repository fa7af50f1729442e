"""The working copy follows the course, and loses nothing that a student did."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rbdlab.course.folder import MANIFEST, Report, first_lecture, update

FIRST, SET, DATA = "00_start.ipynb", "homework/1_twists.ipynb", "data/arm.urdf"


def publish(source, edition):
    for name in (FIRST, SET, DATA):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
    for name in (FIRST, SET):
        cells = [new_markdown_cell(f"# ω\nEdition {edition}", id="a"), new_code_cell("1", id="b")]
        nbformat.write(new_notebook(cells=cells), source / name)
    (source / DATA).write_text(f"<robot name='{edition}'/>")


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def run_and_save(notebook):
    notebook.cells[1].update(execution_count=1, outputs=[new_output("stream", text="1")])
    notebook.cells[1].metadata["scrolled"] = True
    notebook.metadata["language_info"] = {"name": "python", "version": "3.12.1"}
    notebook.cells.append(new_code_cell(""))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def source(tmp_path):
    publish(tmp_path / "lectures", 1)
    return tmp_path / "lectures"


@pytest.fixture
def folder(tmp_path, source):
    update(tmp_path / "my work", source)
    return tmp_path / "my work"


def test_copies_all_but_checkpoints(tmp_path, source):
    wanted = contents(source)
    (source / ".ipynb_checkpoints").mkdir()
    (source / ".ipynb_checkpoints/00_start-checkpoint.ipynb").write_text("{}")
    assert update(tmp_path / "a/b", source) == Report(added=sorted(wanted))
    assert contents(tmp_path / "a/b") == wanted
    assert first_lecture(source) == FIRST


def test_untouched_files_follow_the_course(folder, source):
    assert update(folder, source).notes() == []
    publish(source, 2)
    assert update(folder, source) == Report(updated=[FIRST, DATA, SET])
    assert contents(folder) == contents(source)


@pytest.mark.parametrize(
    "change",
    [
        lambda nb: nb.cells[1].update(source="2"),
        lambda nb: nb.cells[0].update(source=nb.cells[0].source + " "),
        lambda nb: nb.cells[0].update(cell_type="raw"),
        lambda nb: nb.cells[0].update(attachments={"a.png": {"image/png": "AAAA"}}),
        lambda nb: nb.cells.append(new_markdown_cell("my note")),
        lambda nb: nb.cells.pop(),
        lambda nb: nb.cells.reverse(),
    ],
)
def test_a_changed_notebook_is_kept_and_the_advice_works(folder, source, change):
    edit(folder / FIRST, change)
    mine = (folder / FIRST).read_bytes()
    assert update(folder, source).notes() == []
    for edition in (2, 2, 3):
        publish(source, edition)
        notes = update(folder, source).notes()
        assert f"Kept your changed {FIRST}; a newer version exists" in notes
        assert "rename yours" in notes[-1]
    (folder / FIRST).rename(folder / "mine.ipynb")
    assert update(folder, source) == Report(added=[FIRST])
    assert contents(folder) == contents(source) | {"mine.ipynb": mine}


def test_a_notebook_that_was_only_run_is_updated_and_each_run_kept(folder, source):
    runs = {}
    for n in (1, 2):
        edit(folder / FIRST, run_and_save)
        runs[f"earlier-runs/00_start.{n}.ipynb"] = (folder / FIRST).read_bytes()
        assert update(folder, source) == Report()
        publish(source, n + 1)
        assert update(folder, source).earlier_runs == [f"earlier-runs/00_start.{n}.ipynb"]
    assert contents(folder) == contents(source) | runs


@pytest.mark.parametrize("name", [FIRST, DATA])
@pytest.mark.parametrize("data", [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"\xff\xfe\x00"])
def test_damaged_notebooks_and_changed_data_are_kept(folder, source, name, data):
    (folder / name).write_bytes(data)
    publish(source, 2)
    assert update(folder, source).outdated == [name]
    assert (folder / name).read_bytes() == data


def test_a_lecture_dropped_from_the_course_stays(folder, source):
    before = contents(folder)
    (source / SET).unlink()
    update(folder, source)
    assert contents(folder) == before


def test_foreign_files_of_the_same_name_are_never_replaced(tmp_path, source):
    folder = tmp_path / "other"
    (folder / SET).mkdir(parents=True)
    nbformat.write(new_notebook(cells=[new_code_cell("mine")]), folder / FIRST)
    mine = (folder / FIRST).read_bytes()
    for edition in (1, 2):
        publish(source, edition)
        assert update(folder, source).foreign == [FIRST, SET]
        assert (folder / FIRST).read_bytes() == mine


@pytest.mark.parametrize("manifest", [None, "", "[]", '{"00_start.ipynb": 1}'])
def test_a_lost_manifest_is_rebuilt(folder, source, manifest):
    edit(folder / SET, lambda nb: nb.cells[1].update(source="my answer"))
    mine = (folder / SET).read_bytes()
    (folder / MANIFEST).unlink()
    if manifest is not None:
        (folder / MANIFEST).write_text(manifest)
    assert update(folder, source) == Report(foreign=[SET])
    publish(source, 2)
    assert update(folder, source) == Report(updated=[FIRST, DATA], foreign=[SET])
    assert (folder / SET).read_bytes() == mine


@pytest.mark.parametrize("writes", range(4))
def test_an_interrupted_update_is_finished_next_time(folder, source, monkeypatch, writes):
    publish(source, 2)
    write, left = Path.write_bytes, iter(range(writes, -1, -1))

    def interrupted(path, data):
        if next(left) == 0:
            write(path, data[:10])
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", interrupted)
        update(folder, source)
    for edition in (2, 3):
        publish(source, edition)
        assert not update(folder, source).outdated
        assert contents(folder) == contents(source)


def test_the_originals_are_never_written(source):
    before = sorted(source.rglob("*"))
    assert update(source, source) == Report()
    with pytest.raises(ValueError, match="among the original lectures"):
        update(source / "copy", source)
    assert sorted(source.rglob("*")) == before
