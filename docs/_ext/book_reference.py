"""Writes the API reference, in docs/reference/, from the library's public names."""

import inspect
import re
import shutil
import textwrap
from collections import defaultdict
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx

import rbdlab

MODULES = (
    *("so3", "se3", "inertia", "conventions", "point_mass", "rigid_body", "constraints"),
    *("lagrange", "bicycle", "tree.joints", "shapes", "models", "linkages", "view", "learn"),
)
# The page of each name `rb.NAME`, by the start of its module's name. The longest start wins.
PAGES = {
    "framed": "Quantities that know their frames",
    "tree": "Kinematics and dynamics of robots",
    "tree.model": "Building a model",
    "tree.link": "Building a model",
    "tree.dh": "Building a model",
    "files.urdf": "Building a model",
    "tree.cuts": "Closed loops",
    "tree.loops": "Closed loops",
    "tree.assembly": "Closed loops",
    "tree.compiling": "Compiling and differentiating",
    "tree.linearize": "Compiling and differentiating",
    "compiled": "Compiling and differentiating",
    "identification": "Identification",
    "tree.regressor": "Identification",
    "files.recordings": "Identification",
    "learn": "Checking answers",
    "": "Errors and other names",
}


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", write_reference)
    app.connect("autodoc-process-docstring", as_restructured_text)
    return {"parallel_read_safe": True}


def write_reference(app: Sphinx) -> None:
    pages: dict[str, list[str]] = defaultdict(list, {title: [] for title in PAGES.values()})
    for name in dir(rbdlab):
        thing = getattr(rbdlab, name)
        if name[0] != "_" and callable(thing) and thing.__module__.startswith("rbdlab."):
            home = thing.__module__.removeprefix("rbdlab.")
            start = max(filter(home.startswith, PAGES), key=len)
            pages[PAGES[start]].append(_entry(f"rbdlab.{name}", thing))
    for name in MODULES:
        module = import_module(f"rbdlab.{name}")
        own = [
            key
            for key, thing in vars(module).items()
            if key[0] != "_" and callable(thing) and inspect.getmodule(thing) is module
        ]
        pages[f"rb.{name.split('.')[-1]}"] = [f".. automodule:: {module.__name__}\n"] + [
            _entry(f"{module.__name__}.{key}", getattr(module, key))
            for key in getattr(module, "__all__", own)
            if callable(getattr(module, key))
        ]

    folder = app.srcdir / "reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = {title: re.sub(r"\W+", "-", title.removeprefix("rb.").lower()) for title in pages}
    contents = "".join(f"   {file}\n" for file in files.values())
    pages["API reference"] = [
        "Every public name, after `import rbdlab as rb`.\n",
        f".. toctree::\n   :maxdepth: 1\n\n{contents}",
    ]
    for title, entries in pages.items():
        text = "\n".join([f"{title}\n{'=' * len(title)}\n", *entries])
        (folder / f"{files.get(title, 'index')}.rst").write_text(text, "utf-8")


def _entry(name: str, thing: Any) -> str:
    if not inspect.isclass(thing):
        return f".. autofunction:: {name}\n"
    inherited = "   :inherited-members: object, BaseException, tuple\n"
    ours = all(base.__module__.startswith(("rbdlab", "builtins")) for base in thing.__mro__)
    return f".. autoclass:: {name}\n   :members:\n   :undoc-members:\n" + inherited * ours


def as_restructured_text(
    app: Sphinx, kind: str, name: str, thing: Any, options: Any, lines: list[str]
) -> None:
    """Docstrings are plain text, with code in backticks, indented formulas and examples."""
    blocks = []
    for block in re.split(r"\n\s*\n", "\n".join(lines).strip("\n")):
        if block.startswith(">>>"):
            blocks.append(block)
        elif re.search(r"^( |>>>)|\S   ", block, re.MULTILINE):  # laid out by hand
            blocks.append(f".. code-block:: text\n\n{textwrap.indent(block, '   ')}")
        else:
            blocks.append(re.sub(r"(`[^`]+`)|[*|_\\`]", _escaped, block))
    lines[:] = [*"\n\n".join(blocks).splitlines(), ""]


def _escaped(match: re.Match[str]) -> str:
    return f"{match[1]}\\ " if match[1] else f"\\{match[0]}"
