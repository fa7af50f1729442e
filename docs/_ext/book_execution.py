"""Runs a lecture, unless it has been run with the same library and data before."""

import hashlib
import json
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

import rbdlab
from rbdlab.course.folder import course_files
from rbdlab.course.jupyter import ThisPython

LIBRARY = Path(rbdlab.__file__).parent


def executed(path: Path, store: Path) -> nbformat.NotebookNode:
    """The notebook with its outputs and its widgets' state. `store` keeps the latest run."""
    digest = hashlib.sha256(_surroundings(path.parent) + path.read_bytes()).hexdigest()
    kept = store / path.name
    if kept.is_file() and (book := nbformat.read(kept, 4)).metadata.digest == digest:
        return book
    book = _run(path)
    book.metadata.digest = digest
    store.mkdir(parents=True, exist_ok=True)
    nbformat.write(book, kept.with_suffix(".part"))
    kept.with_suffix(".part").replace(kept)
    return book


@cache
def _surroundings(lectures: Path) -> bytes:
    data = [lectures / name for name in course_files(lectures) if not name.endswith(".ipynb")]
    return b"".join(file.read_bytes() for file in [*sorted(LIBRARY.rglob("*.py")), *data])


def _run(path: Path) -> nbformat.NotebookNode:
    book = nbformat.read(path, 4)
    kernel = AsyncKernelManager(kernel_spec_manager=ThisPython(), transport_encryption="auto")
    with tempfile.TemporaryDirectory() as scratch:  # a lecture may write files
        folder = shutil.copytree(path.parent, Path(scratch).resolve() / "lectures")
        client = NotebookClient(book, km=kernel, timeout=600, record_timing=False)
        client.execute(cwd=folder, cleanup_kc=True)
    text = nbformat.writes(book)
    private = {folder: "lectures", LIBRARY: "rbdlab", Path(sys.prefix, "lib"): "…"}
    private[Path(tempfile.gettempdir(), "ipykernel")] = "cells"  # as a traceback names them
    for place, shown in private.items():  # a lecture may print a path
        text = text.replace(json.dumps(str(place), ensure_ascii=False)[1:-1], shown)
    return nbformat.reads(text, 4)
