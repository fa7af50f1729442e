"""The course as a static site: `uv run --group docs sphinx-build docs site`."""

import sys
from importlib import metadata
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

# The address of the public git repository. With it, each lecture gets a link to Binder.
repository = ""

project = html_title = "rbdlab"
release = metadata.version("rbdlab")
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.viewcode",
    "sphinx-mathjax-offline",
    "book_lectures",
    "book_reference",
]
exclude_patterns = ["_build", "lectures/*/**"]
smartquotes = False  # the text is the same as in JupyterLab

myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
nb_execution_mode = "off"  # book_lectures runs them
nb_merge_streams = True
# As in JupyterLab, a formula is typeset even if it comes with a picture of itself.
nb_mime_priority_overrides = [("html", "text/markdown", 32), ("html", "text/latex", 34)]

default_role = "literal"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["_static"]
html_css_files = ["book.css"]
html_copy_source = html_show_copyright = html_show_sphinx = False
