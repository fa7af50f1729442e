"""Makes a page of each lecture, in docs/lectures/, with scenes that need no kernel.

A scene's whole state goes into a script of its own, which _static/scenes.js hands to the same
viewer as runs in a notebook. So the site needs no widget manager.
"""

import hashlib
import html
import json
import re
import shutil
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from book_execution import executed
from docutils.nodes import make_id
from nbclient.exceptions import CellExecutionError
from sphinx.application import Sphinx
from sphinx.errors import ConfigError, SphinxError
from sphinx.util.display import status_iterator

from rbdlab.course.folder import course_files
from rbdlab.view.widget import runtime_files

VIEW = "application/vnd.jupyter.widget-view+json"
STATE = "application/vnd.jupyter.widget-state+json"


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("repository", "", "env")
    if app.doctreedir.is_relative_to(app.outdir):  # they hold local paths, and are not to publish
        app.doctreedir = app.srcdir / "_build/doctrees"
    app.connect("builder-inited", write_lectures, priority=600)  # after myst-nb's own
    app.connect("source-read", adapt_links)
    app.connect("html-page-context", add_viewer)
    return {"parallel_read_safe": True}


def binder_link(repository: str, notebook: str) -> str:
    address = urlsplit(repository.rstrip("/"))
    if address.scheme != "https" or not address.path or address.username:
        raise ConfigError("`repository` must be a public address of the form https://HOST/PATH")
    if address.hostname == "github.com":
        spec = "gh" + quote(address.path.removesuffix(".git"))
    else:
        spec = "git/" + quote(address.geturl(), safe="")
    return f"https://mybinder.org/v2/{spec}/HEAD?urlpath=lab/tree/lectures/{quote(notebook)}"


def write_lectures(app: Sphinx) -> None:
    source, pages = app.srcdir.parent / "lectures", app.srcdir / "lectures"
    scripts, build = app.outdir / "_static/scenes", app.srcdir / "_build"
    app.env.mystnb_config = app.env.mystnb_config.copy(output_folder=str(build / "outputs"))
    for folder in pages, scripts:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    for name in course_files(source):  # what a lecture links to becomes a download
        if "/" in name or not name.endswith((".ipynb", ".md")):
            (pages / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, pages / name)
    viewer = f"const rbdlabRuntime = {json.dumps(runtime_files())};"
    (scripts / "viewer.js").write_text(viewer, "utf-8")

    lectures = sorted(source.glob("[0-9]*.ipynb"))
    for path in status_iterator(lectures, "running lectures... ", length=len(lectures)):
        binder = app.config.repository and binder_link(app.config.repository, path.name)
        try:
            book = executed(Path(path), Path(build, "executed"))
        except CellExecutionError as error:
            raise SphinxError(f"{path.name} fails: {error}") from None
        adapt_outputs(book, scripts)
        title, _, rest = book.cells[0].source.partition("\n")
        book.cells[0].source = f"{title}\n\n{launch_note(binder)}\n\n{rest}"
        nbformat.write(book, pages / path.name)


def adapt_outputs(book: nbformat.NotebookNode, scripts: Path) -> None:
    widgets = book.metadata.pop("widgets", {}).get(STATE, {}).get("state", {})
    for cell, after in pairwise(book.cells):
        if cell.cell_type == "code" and "<summary>Solution</summary>" in after.source:
            cell.outputs = []  # they ask the reader to fill in the gap and run the cell
    for cell in book.cells:
        for output in cell.get("outputs", []):
            if view := output.get("data", {}).get(VIEW):
                state = widgets.get(view["model_id"], {}).get("state", {})
                output.data = {"text/html": still_widget(state, scripts)}
            elif markup := output.get("data", {}).get("text/html"):  # a check says what to reread
                output.data["text/html"] = re.sub(r'href="(\w+)\.ipynb#?([^"]*)', page_link, markup)


def page_link(link: re.Match[str]) -> str:
    return f'href="{link[1]}.html#{make_id(unquote(html.unescape(link[2])))}'


def still_widget(state: dict[str, Any], scripts: Path) -> str:
    """The place of a scene on the page. Its state is written to a file in `scripts`."""
    if "page" not in state:
        return '<p class="rbd-absent">A widget stands here in the notebook. It needs Python.</p>'
    scene = json.dumps({key: state[key] for key in ("page", "content")}, separators=(",", ":"))
    name = hashlib.sha256(scene.encode()).hexdigest()[:16] + ".js"
    (scripts / name).write_text(f"document.currentScript.scene = {scene};", "utf-8")
    return (
        f'<div class="rbd-place" data-scene="../_static/scenes/{name}">'
        f'<p class="rbd-absent">{state["page"]["caption"]}</p></div>'
    )


def launch_note(binder: str) -> str:
    ways = '<a href="../running.html">run the course on your computer</a>'
    if binder:
        ways = f'<a href="{html.escape(binder)}">launch this lecture on Binder</a> or {ways}'
    return (
        '<p class="rbd-launch">On this page you can turn the scenes and play them. '
        f"Their sliders and the exercises need Python: {ways}.</p>"
    )


def adapt_links(app: Sphinx, name: str, source: list[str]) -> None:
    """Links are written for the checkout and for JupyterLab, whose anchors keep their capitals."""
    text = source[0].replace("](../lectures/", "](lectures/")
    source[0] = re.sub(r"(?:\.ipynb|\]\()#[^)\s]+\)", lambda link: link[0].lower(), text)


def add_viewer(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if 'class="rbd-place"' in context.get("body", ""):
        for script in "scenes/viewer.js", "scenes.js":
            app.add_js_file(script, loading_method="defer")
