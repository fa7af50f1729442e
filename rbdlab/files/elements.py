"""XML whose elements know where they stand, so that an error can name the line and the link."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from xml.parsers import expat

from rbdlab.errors import ModelError

MAX_BYTES = 32_000_000
MAX_ELEMENTS = 500_000
MAX_DEPTH = 100

_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.I | re.A)
_XACRO = "is xacro that has not been expanded. Run `xacro FILE > robot.urdf` and load the result"


@dataclass(eq=False, slots=True)
class Element:
    """A tag with its attributes and children. The names of tags and attributes are lower case."""

    tag: str
    attributes: dict[str, str]
    line: int
    owner: str  # the child of the root that this is part of, as in "link 'hand'"
    children: list["Element"] = field(default_factory=list)
    content: str = ""  # the start of any text between its tags

    def error(self, what: str) -> ModelError:
        """An error that says where this element is, then `what`."""
        place = f"line {self.line}, {self.owner}" if self.owner else f"line {self.line}"
        return ModelError(f"{place}: <{self.tag}> {what}")

    def all(self, tag: str) -> list["Element"]:
        """The children with this tag."""
        return [child for child in self.children if child.tag == tag]

    def optional(self, tag: str) -> "Element":
        """The child with this tag. If there is none, an empty one, whose attributes all default."""
        first, *others = self.all(tag) or [Element(tag, {}, self.line, self.owner)]
        for other in others:
            if not other.same_as(first):
                raise other.error(f"contradicts the one in line {first.line}. Keep one of them")
        return first

    def required(self, tag: str) -> "Element":
        """The child with this tag, which must be there."""
        if not self.all(tag):
            raise self.error(f"has no <{tag}>")
        return self.optional(tag)

    def same_as(self, other: "Element") -> bool:
        """Whether both say the same."""
        alike = (self.tag, self.attributes) == (other.tag, other.attributes)
        alike = alike and len(self.children) == len(other.children)
        return alike and all(map(Element.same_as, self.children, other.children))

    def expect(self, tags: tuple[str, ...] = (), attributes: tuple[str, ...] = ()) -> "Element":
        """Refuse near misses of these names, for which a default would silently be used.

        Names that are quite different belong to other programs, and are left alone.
        """
        present = {child.tag for child in self.children}
        for child in self.children:
            if (meant := _meant(child.tag, tags)) and meant not in present:
                raise child.error(f"does not belong in <{self.tag}>. Did you mean <{meant}>?")
        for name in self.attributes:
            if (meant := _meant(name, attributes)) and meant not in self.attributes:
                raise self.error(f"has the unknown attribute {name!r:.40}. Did you mean {meant!r}?")
        return self

    def only(self, *attributes: str) -> "Element":
        """Refuse all other attributes, and any children or text."""
        if self.content:
            raise self.error(f'holds the text {self.content!r}. Write {attributes[0]}="..."')
        for name in [*self.attributes, *(f"<{child.tag}>" for child in self.children)]:
            if name not in attributes and not name.startswith("xmlns"):
                raise self.error(f"takes only the attributes {listed(attributes)}, not {name:.40}")
        return self

    def text(self, name: str) -> str:
        """An attribute that must be there."""
        text = self.attributes.get(name, "").strip()
        if not text:
            raise self.error(f"has no {name}")
        if "${" in text or "$(" in text:
            raise self.error(f"{name}={text!r:.80} {_XACRO}")
        return text

    def numbers(
        self, name: str, n: int, default: Sequence[float] | None = None, infinite: bool = False
    ) -> list[float]:
        """An attribute that lists `n` numbers. It must be there, unless it has a default."""
        if default is not None and name not in self.attributes:
            return list(default)
        text = self.text(name)
        words = text.replace("\N{MINUS SIGN}", "-").split()
        if len(words) == n and all(map(_NUMBER.fullmatch, words)):
            values = list(map(float, words))
            if infinite or math.hypot(*values) < 1e100:
                return values
        expected = "a finite number" if n == 1 else f"{n} finite numbers with spaces between them"
        hint = ". Write decimals with a point, and use no commas" if "," in text else ""
        raise self.error(f"{name}={text!r:.80} must be {expected}{hint}")

    def number(self, name: str, default: float | None = None, infinite: bool = False) -> float:
        """An attribute that is one number."""
        return self.numbers(name, 1, None if default is None else [default], infinite)[0]

    def nonnegative(self, name: str, default: float | None = None) -> float:
        """An attribute that is zero or more."""
        if (value := self.number(name, default)) < 0:
            raise self.error(f"{name}={self.text(name)!r:.80} must not be negative")
        return value


@lru_cache(maxsize=1024)
def _meant(name: str, known: tuple[str, ...]) -> str | None:
    as_long = [k for k in known if abs(len(k) - len(name)) <= 1]
    return None if name in known else next(iter(get_close_matches(name, as_long, 1, 0.75)), None)


def listed(items: Collection[str], most: int = 6) -> str:
    """Some items in a sentence.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [f"{item:.200}" for item, _ in zip(items, range(most), strict=False)]
    *first, last = shown + [f"{len(items) - most:,} more"] * (len(items) > most)
    return f"{', '.join(first)} and {last}" if first else last


def parse(source: Path | str) -> Element:
    """The root element of a file or a text. Entities, xacro and input past the limits fail."""
    if isinstance(source, str):
        data = source.encode(errors="replace")
    else:
        with source.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ModelError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    xml = data.lstrip()  # ROS allows empty lines above the XML declaration
    if not xml:
        raise ModelError("the file is empty")
    skipped = data.count(b"\n", 0, len(data) - len(xml))
    parser = expat.ParserCreate("utf-8" if isinstance(source, str) else None)
    top = Element("", {}, 0, "")
    opened, count = [top], 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        tag, attributes = tag.lower(), {k.lower(): v for k, v in attributes.items()}
        named = len(opened) == 2 and "name" in attributes
        owner = f"{tag} {attributes['name']!r:.80}" if named else opened[-1].owner
        element = Element(tag, attributes, parser.CurrentLineNumber + skipped, owner)
        count += 1
        if tag.startswith("xacro:"):
            raise element.error(_XACRO)
        if len(opened) > MAX_DEPTH:
            raise element.error(f"is nested deeper than the limit of {MAX_DEPTH} levels")
        if count > MAX_ELEMENTS:
            raise element.error(f"is past the limit of {MAX_ELEMENTS:,} elements")
        opened[-1].children.append(element)
        opened.append(element)

    def content(text: str) -> None:
        opened[-1].content = opened[-1].content or text.strip()[:40]

    def doctype(name: str, system: str | None, public: str | None, declares: bool) -> None:
        if declares or system:
            raise ModelError(
                f"line {parser.CurrentLineNumber + skipped}: a <!DOCTYPE> that declares entities"
                " or refers to another file is refused, since an entity can expand without bound."
                " Remove it, and write the values out"
            )

    parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, doctype
    parser.buffer_text, parser.CharacterDataHandler = True, content
    parser.EndElementHandler = lambda tag: opened.pop()
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        last, why = opened[-1], expat.ErrorString(error.code)
        inside = f". <{last.tag}> from line {last.line} is still open" if last is not top else ""
        place = f"line {error.lineno + skipped}, column {error.offset + 1}"
        raise ModelError(f"{place}: the XML is broken ({why}){inside}") from None
    except ModelError:
        raise
    except (LookupError, ValueError) as error:
        raise ModelError(f"line 1: the declared encoding cannot be read ({error})") from None
    return top.children[0]
