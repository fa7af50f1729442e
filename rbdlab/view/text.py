"""Text with $mathematics$ in it, as HTML in which the text stays text."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np
from latex2mathml.converter import convert_to_element
from numpy.typing import ArrayLike

_LAYOUT = {
    *("accent", "accentunder", "columnalign", "depth", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("rspace", "scriptlevel", "separator", "stretchy", "width"),
}
# Of two ways to write the same thing, the one that the converter and browsers get right.
_SPELLINGS = [
    (r"\\mathrm\{([A-Za-z])\}", r"{\\mathrm \1}"),
    (r"\\(mathbb|mathfrak|mathsf) +([A-Za-z])", r"\\\1{\2}"),
    (r"\{aligned\}", "{align*}"),
]


@lru_cache(maxsize=512)
def rich(text: str) -> str:
    r"""HTML for `text`, whose parts between dollar signs are LaTeX. \$ is a dollar sign.

    >>> rich("a < $b$")
    'a &lt; <math><mrow><mi>b</mi></mrow></math>'
    """
    parts = re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", text, flags=re.DOTALL)
    return "".join(
        mathml(part) if i % 2 else html.escape(part.replace(r"\$", "$"))
        for i, part in enumerate(parts)
    )


@lru_cache(maxsize=512)
def mathml(latex: str) -> str:
    """LaTeX as MathML, which browsers typeset by themselves."""
    spelled = latex
    for pattern, replacement in _SPELLINGS:
        spelled = re.sub(pattern, replacement, spelled)
    try:
        root = convert_to_element(spelled)
    except Exception as error:  # the converter's errors share no base class
        raise ValueError(f"cannot typeset {latex!r}: {type(error).__name__}") from None
    return _markup(root)


def _markup(node: Element) -> str:
    text = html.unescape(node.text or "")
    if node.tag in ("mi", "mo") and re.fullmatch(r"\\[A-Za-z]+", text):
        raise ValueError(f"cannot typeset the unknown LaTeX command {text}")
    script = len(text) == 1 and "SCRIPT CAPITAL" in unicodedata.name(text, "")
    if script or (node.get("mathvariant") == "script" and text.isupper()):  # in TeX's own font
        letter = unicodedata.normalize("NFKC", text)
        return f'<mi class="rbd-calligraphic" mathvariant="normal">{letter}</mi>'
    for before, sign in pairwise(node):  # as in a = -b
        if before.tag == sign.tag == "mo" and html.unescape(sign.text or "") == "−":
            closes = html.unescape(before.text or "") in tuple(")]}|‖⟩")
            sign.set("form", "infix" if closes else "prefix")
    if node.tag == "mo" and text in ("|", "/"):
        node.attrib |= {"lspace": "0", "rspace": "0"}
    layout = "".join(f' {k}="{html.escape(v)}"' for k, v in node.items() if k in _LAYOUT)
    return f"<{node.tag}{layout}>{html.escape(text)}{''.join(map(_markup, node))}</{node.tag}>"


def tex(value: ArrayLike, digits: int = 2) -> str:
    r"""LaTeX for a number, a vector (as a column) or a matrix, to put into an equation.

    >>> print(tex([1, -0.001]))
    \begin{bmatrix}1.00\\0.00\end{bmatrix}
    """
    x = np.asarray(value, dtype=float)
    if x.ndim == 0:
        return f"{float(x):z.{digits}f}"
    rows = ("&".join(f"{entry:z.{digits}f}" for entry in row) for row in x.reshape(len(x), -1))
    return r"\begin{bmatrix}" + r"\\".join(rows) + r"\end{bmatrix}"
