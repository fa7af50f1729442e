"""Sliders, choices and toggles.

A control has a *setting*, which is what the reader sees (30 degrees, the name of an option), and
hands the drawing function a *value* (0.52 radians, the option itself).
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rbdlab.view.text import rich


@dataclass(frozen=True)
class Slider:
    low: float
    high: float
    start: float
    step: float
    label: str | None
    unit: str
    log: bool = False
    degrees: bool = False

    @property
    def extremes(self) -> tuple[float, ...]:
        return self.low, self.high

    def value(self, setting: float) -> float:
        if not self.low <= setting <= self.high:
            raise ValueError(f"{setting} is outside the slider's range, {self.low} to {self.high}")
        if self.degrees:
            return math.radians(setting)
        return round(setting) if self._whole else float(setting)

    @property
    def _whole(self) -> bool:
        return isinstance(self.step, int) and self.low == round(self.low) and not self.degrees

    def describe(self) -> dict[str, Any]:
        ends = {"low": float(self.low), "high": float(self.high), "step": float(self.step)}
        looks = {"unit": rich(self.unit), "log": self.log, "whole": self._whole}
        return {"kind": "slider", **ends, **looks}


@dataclass(frozen=True)
class Choice:
    options: Mapping[str, Any]
    start: str
    label: str | None

    @property
    def extremes(self) -> tuple[str, ...]:
        return tuple(self.options)

    def value(self, setting: str) -> Any:
        if setting not in self.options:
            raise ValueError(f"{setting!r} is not one of the options {list(self.options)}")
        return self.options[setting]

    def describe(self) -> dict[str, Any]:
        return {"kind": "choice", "options": [[name, rich(name)] for name in self.options]}


@dataclass(frozen=True)
class Toggle:
    start: bool
    label: str | None
    extremes = (False, True)

    def value(self, setting: bool) -> bool:
        return bool(setting)

    def describe(self) -> dict[str, Any]:
        return {"kind": "toggle"}


Control = Slider | Choice | Toggle


def slider(
    low: float,
    high: float,
    start: float | None = None,
    label: str | None = None,
    unit: str = "",
    *,
    step: float | None = None,
    log: bool = False,
) -> Slider:
    """A slider from `low` to `high`. It gives floats, or integers if `step` is an integer."""
    if not (low < high and math.isfinite(high - low)):
        raise ValueError(f"a slider needs finite ends with low < high, not {low} and {high}")
    if log and low <= 0:
        raise ValueError(f"a logarithmic slider needs low > 0, not {low}")
    if step is None:
        decade = 10.0 ** math.floor(math.log10((high - low) / 50))
        step = 5 * decade if (high - low) / decade >= 400 else decade
    if step <= 0:
        raise ValueError(f"a slider's step must be positive, not {step}")
    return Slider(low, high, low if start is None else start, step, label, unit, log)


def angle(
    low: float = -180,
    high: float = 180,
    start: float | None = None,
    label: str | None = None,
    *,
    step: float = 1,
) -> Slider:
    """A slider that is declared and shown in degrees, and gives radians."""
    start = min(max(0, low), high) if start is None else start
    plain = slider(low, high, start, step=step)
    return Slider(plain.low, plain.high, start, step, label, "°", degrees=True)


def choice(
    options: Iterable[Any] | Mapping[str, Any], start: Any = None, label: str | None = None
) -> Choice:
    """One of several options: a list, or a dictionary from what is shown to what is given."""
    pairs = options.items() if isinstance(options, Mapping) else ((o, o) for o in options)
    named = {str(name): value for name, value in pairs}
    if not named:
        raise ValueError("a choice needs at least one option")
    return Choice(named, next(iter(named)) if start is None else str(start), label)


def toggle(start: bool = False, label: str | None = None) -> Toggle:
    """A check box."""
    return Toggle(bool(start), label)
