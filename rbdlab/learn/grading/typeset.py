"""A student's Markdown as HTML in which their text stays text, and their LaTeX is MathML."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_TYPESET = 50_000  # characters; a longer text is shown as it was typed
_PIECES = re.compile(
    r"```\w*\n(?P<block>.*?)```"
    r"|`(?P<code>[^`\n]+)`"
    r"|\s?\$\$(?P<display>[^$]+)\$\$\s?"
    r"|(?P<environment>\\begin\{(?P<name>align|equation|gather)\*?\}.{0,5000}?\\end\{(?P=name)\*?\})"
    r"|(?<!\\)\$(?P<inline>[^$]+)\$"
    r"|!\[[^\]\n]{0,200}\]\(attachment:(?P<image>[^)\n]{1,200})\)"
    r"|\*\*(?P<bold>[^*$`\n]+)\*\*",
    re.DOTALL,
)
_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "columnalign"}
_ATTRIBUTES |= {"displaystyle", "linethickness", "width", "minsize", "maxsize"}


def typeset(text: str, images: Mapping[str, str] | None = None) -> str:
    """`images` has the address of each attachment."""
    if len(text) > MAX_TYPESET:
        return html.escape(text)
    pieces, end, unused = [], 0, dict(images or {})
    for match in _PIECES.finditer(text):
        pieces += [html.escape(text[end : match.start()]), _piece(match, unused)]
        end = match.end()
    return "".join(pieces) + html.escape(text[end:])


def _piece(match: re.Match[str], images: dict[str, str]) -> str:
    for group, tag in ("block", "pre"), ("code", "code"), ("bold", "b"):
        if match[group]:
            return f"<{tag}>{html.escape(match[group])}</{tag}>"
    if latex := match["inline"] or match["display"] or match["environment"]:
        return _formula(latex, "inline" if match["inline"] else "block")
    if image := images.pop(unquote(match["image"] or ""), None):
        return f'<img alt="A picture in the derivation" loading="lazy" src="{html.escape(image)}">'
    return html.escape(match[0])


@lru_cache(maxsize=4096)
def _formula(latex: str, display: str) -> str:
    # The converter knows align*, but not these relatives.
    known = re.sub(
        r"(\\(?:begin|end))\{(?:aligned|align|equation\*?|gather\*?)\}", r"\1{align*}", latex
    )
    try:
        if not re.search(r"\\(re)?new(command|environment)|\\def|\\Declare", latex):  # may not end
            return _serialized(convert_to_element(known, display=display))
    except Exception:  # LaTeX that does not parse raises all sorts
        pass
    return f"<code>{html.escape(latex)}</code>"


def _serialized(element: Element) -> str:
    """Only MathML's layout, without links, styles or markup inside \\text."""
    tag = element.tag if re.fullmatch("m[a-z]+", element.tag) else "mrow"
    kept = (f' {k}="{html.escape(v)}"' for k, v in element.attrib.items() if k in _ATTRIBUTES)
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{''.join(kept)}>{text}{''.join(map(_serialized, element))}</{tag}>"
