"""A function's own source, highlighted, so that a lecture never retypes it."""

import ast
import html
import inspect
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Token

from rbdlab.view.colors import css

_HUES = {
    Token.Comment: "grey",
    Token.Keyword: "purple",
    Token.Operator.Word: "purple",
    Token.Name.Function: "blue",
    Token.Name.Class: "blue",
    Token.Name.Builtin: "blue",
    Token.Literal.String: "green",
    Token.Literal.Number: "red",
}
_BLOCK = (
    "margin:0;padding:6px 0;overflow-x:auto;white-space:pre;word-break:normal;line-height:1.4;"
    "font-family:var(--jp-code-font-family,monospace);font-size:12.5px;"
    "border:0;border-left:3px solid #8888;background:#8881"
)


@dataclass(frozen=True)
class Listing:
    """Shows itself in a notebook."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        dark = '[data-jp-theme-light="false"] .rbd-listing,[data-theme="dark"] .rbd-listing'
        return f"<style>{dark}{{color-scheme:dark}}</style>{self.html}"


def source(
    *functions: Any,
    mark: str | Iterable[str] = (),
    docstring: bool = False,
    first: str | None = None,
    last: str | None = None,
) -> Listing:
    """The source of functions or classes, without docstrings unless asked for.

    Lines are picked by a piece of their text, which outlasts edits better than a number does:
    `mark` highlights the lines that hold one of its pieces, and `first` and `last` cut an excerpt.
    """
    code = "\n\n".join(_code(function, docstring) for function in functions)
    lines, colored = code.splitlines(), _highlighted(code)

    def holding(piece: str, start: int = 0) -> list[int]:
        found = [i for i in range(start, len(lines)) if piece in lines[i]]
        if not found:
            raise ValueError(f"no line holds {piece!r} in\n{code}")
        return found

    start = 0 if first is None else holding(first)[0]
    stop = len(lines) if last is None else holding(last, start)[0] + 1
    marked = {i for piece in ([mark] if isinstance(mark, str) else mark) for i in holding(piece)}
    rows = (
        '<span class="rbd-marked" style="display:block;padding:0 10px;background:#ffb83044">'
        f"{colored[i]}</span>"
        if i in marked
        else f'<span style="display:block;padding:0 10px">{colored[i] or " "}</span>'
        for i in range(start, stop)
    )
    block = f'<pre class="rbd-listing tex2jax_ignore" style="{_BLOCK}">{"".join(rows)}</pre>'
    return Listing("\n".join(lines[start:stop]), block)


@lru_cache(maxsize=64)
def _code(function: Any, docstring: bool) -> str:
    code = textwrap.dedent(inspect.getsource(getattr(function, "fget", function)))
    lines = code.splitlines()
    dropped: set[int] = set()
    for node in [] if docstring else ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            text = node.body[0]
            end = text.end_lineno or text.lineno
            blank_follows = lines[end : end + 1] == [""]
            dropped.update(range(text.lineno - 1, end + blank_follows))
    return "\n".join(line for i, line in enumerate(lines) if i not in dropped)


@lru_cache(maxsize=64)
def _highlighted(code: str) -> list[str]:
    """HTML for each line."""
    out = []
    for token, text in PythonLexer().get_tokens(code):
        hue = next((hue for kind, hue in _HUES.items() if token in kind), None)
        span = "{}" if hue is None else f'<span style="color:{css(hue)}">{{}}</span>'
        out.append("\n".join(p and span.format(html.escape(p)) for p in text.split("\n")))
    return "".join(out).split("\n")
