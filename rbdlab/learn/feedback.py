"""What a check says, as an object, as plain text and as HTML for the light and the dark theme."""

import html
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rbdlab.learn.problem import Mistake, Reread

STYLES = {  # a sign and a word as well as a colour, for those who cannot tell the colours apart
    "correct": ("✓", "Correct", "#009e73"),
    "wrong": ("✗", "Not yet", "#d55e00"),
    "unsolved": ("○", "Not solved yet", "#888888"),
    "unreadable": ("!", "Not in the form asked for", "#e69f00"),
    "error": ("!", "Your code stopped", "#e69f00"),
    "recorded": ("●", "Recorded", "#56b4e9"),
}


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a check. It is true if the answer passed."""

    name: str
    status: str  # a key of STYLES
    message: str = ""
    mistake: Mistake | None = None
    reread: Reread | None = None
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status == "correct"

    @property
    def diagnosis(self) -> str | None:
        """Which known mistake the answer makes; None if none fits."""
        return self.mistake.diagnosis if self.mistake else None

    def __bool__(self) -> bool:
        return self.passed

    def require(self) -> None:
        """Raise AssertionError, with the feedback, unless the answer passed: for a test cell."""
        if not self.passed:
            raise AssertionError(repr(self))

    def __repr__(self) -> str:
        sign, word, _ = STYLES[self.status]
        lines = [f"{sign} {self.name}: {word}.", *self.message.splitlines(), *self.notes]
        if self.reread:
            lines.append(f"Reread {place(self.reread)}.")
        return "\n  ".join(lines)

    def _repr_html_(self) -> str:
        sign, word, colour = STYLES[self.status]
        lines = [markup(line) for line in (*self.message.splitlines(), *self.notes)]
        if self.reread:
            lines.append(f"Reread {_link(self.reread)}.")
        return box(
            f'<b><span style="color:{colour}">{sign}</span> {word}</b> '
            f'<span style="opacity:0.7">· {html.escape(self.name)}</span>'
            + "".join(f"<div>{line}</div>" for line in lines),
            colour,
        )

    def _ipython_display_(self) -> None:
        if _just_shown != [(self, shell().execution_count)]:
            show(self)
        _just_shown.clear()


_just_shown: list[tuple[Result, int]] = []  # so that a cell's last line is not shown twice


def shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def running_code() -> str | None:
    """The cell that a Jupyter kernel is running."""
    return getattr(shell(), "parent_header", {}).get("content", {}).get("code")


def publish(bundle: dict[str, Any]) -> None:
    """Put a MIME bundle into the running cell's output. Outside IPython, do nothing."""
    if shell():
        from IPython.display import display

        display(bundle, raw=True)


def show(result: Result, attached: dict[str, Any] | None = None) -> Result:
    """Show a result at once, wherever in a cell the check stands."""
    if kernel := shell():
        publish({"text/plain": repr(result), "text/html": result._repr_html_(), **(attached or {})})
        _just_shown[:] = [(result, kernel.execution_count)]
    return result


def markup(text: str) -> str:
    """Text as HTML, in which only `code` is special."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text))


def box(content: str, colour: str) -> str:
    """HTML on a tinted ground, in which dollar signs stay dollar signs."""
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};'
        f'background-color:{colour}1f;padding:6px 12px;line-height:1.5;max-width:52em">'
        f"{content}</div>"
    )


def place(reread: Reread) -> str:
    return reread if isinstance(reread, str) else f"lecture {reread[0]:02d}, “{reread[1]}”"


def _link(reread: Reread) -> str:
    """A link to the section, if the lecture lies beside this notebook or one folder up."""
    text = html.escape(place(reread))
    if not isinstance(reread, str):
        for folder in (".", ".."):
            for file in sorted(Path(folder).glob(f"{reread[0]:02d}_*.ipynb")):
                target = f"{quote(file.as_posix())}#{quote(reread[1].replace(' ', '-'))}"
                return f'<a href="{target}">{text}</a>'
    return text
