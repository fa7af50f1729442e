"""Which column of a recording holds what, and in which unit, judging by its header."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Choice: TypeAlias = Mapping[str, str | Sequence[str] | Mapping[str, str]]

WORDS = {
    "t": ("t", "time", "timestamp", "stamp", "seconds"),
    "q": ("q", "pos", "position", "angle", "theta"),
    "qd": ("qd", "dq", "qdot", "v", "vel", "velocity", "speed", "omega"),
    "tau": ("tau", "torque", "effort", "force"),
}
FILLERS = ("", "meas", "measured", "actual")

_TIMES = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60}
_DEGREES = dict.fromkeys(["deg", "degree", "degrees", "°"], math.pi / 180)
_PLACES = {"rad": 1, "radians": 1, **_DEGREES, "rev": math.tau, "m": 1, "cm": 1e-2, "mm": 1e-3}
_RATES = {unit + per: size for unit, size in _PLACES.items() for per in ("s", "sec")}
UNITS: dict[str, Mapping[str, float]] = {
    "t": _TIMES,
    "q": _PLACES,
    "qd": _RATES | {"rpm": math.tau / 60},
    "tau": {"nm": 1, "n": 1, "ncm": 1e-2, "nmm": 1e-3, "knm": 1e3, "kn": 1e3},
}


@dataclass(frozen=True)
class Column:
    """A column that is wanted: what it holds, where it stands, and its unit as written."""

    quantity: str
    index: int
    header: str
    unit: str

    @property
    def factor(self) -> float:
        """What turns its numbers into SI units."""
        units = UNITS[self.quantity]
        if self.unit and key(self.unit) not in units:
            raise ValueError(
                f"column {self.header!r} is in {self.unit!r}, which is no unit known for"
                f" {self.quantity}. Convert it to SI units, and say so in the header."
            )
        return units.get(key(self.unit), 1)


def key(text: str) -> str:
    """`text` without letter case, spaces or punctuation.

    >>> key(" Elbow_Torque "), key("N·m")
    ('elbowtorque', 'nm')
    """
    return re.sub(r"[^\w°%\ufffd]|_", "", text.casefold())


def name_and_unit(header: str) -> tuple[str, str]:
    """
    >>> name_and_unit("Elbow angle (deg)")
    ('elbowangle', 'deg')
    """
    found = re.search(r"[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$", header[:200])
    return (key(header[: found.start()]), found[1].strip()) if found else (key(header), "")


def match(header: Sequence[str], joints: Sequence[str], chosen: Choice) -> list[Column]:
    """The columns of t, q and tau, then of qd if the file has it, each in the joints' order."""
    if unknown := chosen.keys() - WORDS.keys():
        raise ValueError(f"columns= has the key {unknown.pop()!r}; expected t, q, qd or tau")
    table = _Table(header)
    found = table.given("t", chosen["t"], ["time"]) if "t" in chosen else table.time()
    for quantity in "q", "tau", "qd":
        if quantity in chosen:
            found += table.given(quantity, chosen[quantity], joints)
        else:
            found += table.recognised(quantity, joints)
    places = [column.index for column in found]
    if len(set(places)) < len(places):
        twice = next(column for column in found if places.count(column.index) > 1)
        raise ValueError(f"column {twice.header!r} is used for two things")
    return found


class _Table:
    def __init__(self, header: Sequence[str]) -> None:
        self.header, self.places = header, dict[str, list[tuple[int, str]]]()
        for index, text in enumerate(header):
            name, unit = name_and_unit(text)
            self.places.setdefault(name, []).append((index, unit))
            self.places.setdefault(key(text), []).append((index, unit))

    def named(self, quantity: str, names: Sequence[str], what: str) -> Column | None:
        """The one column with any of these names, after which a unit may stand."""
        hits = {
            index: Column(quantity, index, self.header[index].strip(), unit or suffix)
            for suffix in ("", *UNITS[quantity])
            for name in names
            for index, unit in self.places.get(name + suffix, ())
            if not suffix or key(unit) in ("", suffix) or not key(unit).endswith(suffix)
        }
        if len(hits) > 1:
            first, second = list(hits.values())[:2]
            raise ValueError(
                f"both {first.header!r} and {second.header!r} could hold {what}."
                " Give each its own name, and choose one with columns=."
            )
        return next(iter(hits.values()), None)

    def time(self) -> list[Column]:
        if column := self.named("t", WORDS["t"], "the time"):
            return [column]
        raise self.missing("the time", "t", "time")

    def recognised(self, quantity: str, joints: Sequence[str]) -> list[Column]:
        """By the joints' names, or else by their numbers."""
        words = [w for a in WORDS[quantity] for b in FILLERS for w in (a + b, b + a)]

        def each(labels: Sequence[object]) -> list[Column | None]:
            names = ([n for w in words for n in (f"{w}{x}", f"{x}{w}")] for x in labels)
            whats = (f"{quantity} of {joint!r}" for joint in joints)
            return [self.named(quantity, *pair) for pair in zip(names, whats, strict=True)]

        tries = [each([key(joint) for joint in joints])]
        if not any(tries[0]):
            tries += [
                each(numbers) for numbers in _numberings(joints, any(each([0] * len(joints))))
            ]
        best = max(tries, key=lambda columns: sum(map(bool, columns)))
        if not all(best) and (any(best) or quantity != "qd"):
            joint = joints[best.index(None)]
            raise self.missing(f"{quantity} of {joint!r}", quantity, f"{quantity}_{joint}")
        return [column for column in best if column]

    def given(self, quantity: str, choice: object, joints: Sequence[str]) -> list[Column]:
        """By the headers that the user gives: a list, a dict by joint, or a pattern."""
        if choice is None and quantity == "qd":
            return []
        if isinstance(choice, str):
            pattern = choice
            choice = [
                pattern.replace("{joint}", joint).replace("{n}", str(n))
                for n, joint in enumerate(joints, 1)
            ]
        elif isinstance(choice, Mapping) and choice.keys() == set(joints):
            choice = [choice[joint] for joint in joints]
        if not isinstance(choice, Sequence) or len(choice) != len(joints):
            raise ValueError(
                f"columns[{quantity!r}] must give a header for each of {', '.join(joints)}"
            )
        columns = []
        for text in map(str, choice):
            if not (column := self.named(quantity, [key(text)], repr(text))):
                raise self.missing(repr(text), quantity, text)
            last = re.split(r"[\s_]", column.header)[-1]
            unit = column.unit or last * (last != column.header and key(last) in UNITS[quantity])
            columns.append(Column(quantity, column.index, column.header, unit))
        return columns

    def missing(self, what: str, quantity: str, example: str) -> ValueError:
        listed = ", ".join(f"{text.strip()!r:.40}" for text in self.header[:40])
        return ValueError(
            f"no column holds {what}. Call it {example!r}, or say which it is with"
            f" columns={{{quantity!r}: ...}}. The header has {listed}."
        )


def _numberings(joints: Sequence[str], has_zero: bool) -> list[Sequence[object]]:
    """How a file may number the joints: as their names do, or in order from 0 or from 1."""
    own = [re.findall(r"\d+", joint)[-1:] for joint in joints]
    numbers: list[object] = [int(found[0]) for found in own if found]
    if len(set(numbers)) == len(joints) and (0 in numbers) == has_zero:
        return [numbers]
    in_order = range(not has_zero, len(joints) + (not has_zero))
    return [in_order, [f"joint{n}" for n in in_order], *([[""]] * (len(joints) == 1))]
