"""One colour per quantity, for the whole course.

The hues are Okabe and Ito's, which colour-blind readers can tell apart, each in a tone for the
light theme and one for the dark theme.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

Color = str | Sequence[float]

TONES = {
    "blue": ("#0066b8", "#4d9bff"),
    "sky": ("#1e9bd7", "#8fdcff"),
    "red": ("#d04a00", "#ff7038"),
    "orange": ("#cc8500", "#ffb830"),
    "green": ("#00885f", "#22c493"),
    "pink": ("#c0539a", "#ee94c8"),
    "purple": ("#6a3fb5", "#b39aff"),
    "olive": ("#7d7a1e", "#e0d860"),
    "grey": ("#7a7f87", "#9aa0a8"),
    "steel": ("#a3b1c2", "#8493a6"),
    "ink": ("#222222", "#eeeeee"),
}
QUANTITIES = {
    "position": "ink",
    "velocity": "blue",
    "twist": "blue",
    "angular_velocity": "sky",
    "acceleration": "purple",
    "force": "red",
    "wrench": "red",
    "torque": "orange",
    "gravity": "olive",
    "constraint": "pink",
    "momentum": "green",
    "angular_momentum": "green",
    "inertia": "orange",
    "kinetic": "blue",
    "potential": "olive",
    "energy": "ink",
    "power": "purple",
    "body": "steel",
    "highlight": "orange",
    "reference": "grey",
    "wrong": "pink",
    "x": "red",
    "y": "green",
    "z": "blue",
}
CYCLE = ("blue", "red", "green", "purple", "orange", "sky", "pink", "olive")

#: Every name's tone in the light theme, for use with matplotlib.
COLORS = {name: TONES[QUANTITIES.get(name, name)][0] for name in [*QUANTITIES, *TONES]}


def css(color: Color) -> str:
    """A quantity's name, a hue's name, "#rrggbb" or RGB(A) floats, as a CSS colour.

    >>> css("force"), css((1, 0.5, 0))
    ('light-dark(#d04a00,#ff7038)', '#ff8000')
    """
    if not isinstance(color, str):
        return "#" + "".join(f"{round(255 * min(max(c, 0), 1)):02x}" for c in color[:3])
    if color in COLORS:
        return "light-dark({},{})".format(*TONES[QUANTITIES.get(color, color)])
    if re.fullmatch("#[0-9a-fA-F]{6}", color):
        return color
    raise ValueError(f"unknown colour {color!r}: use '#rrggbb' or one of {', '.join(COLORS)}")


def text_css(color: Color) -> str:
    """`css`, but in ink where the colour is that of solids, which is too pale to read."""
    return css("ink") if css(color) == css("body") else css(color)


def gradient(values: ArrayLike) -> list[str]:
    """One colour for each value: blue for the least, through green, to orange for the greatest."""
    x = np.asarray(values, dtype=float)
    stops = np.array([[0.35, 0.25, 0.8], [0.1, 0.55, 0.9], [0.0, 0.68, 0.5], [0.95, 0.62, 0.0]])
    at = np.linspace(x.min(), x.max(), len(stops))
    return [css(rgb) for rgb in np.transpose([np.interp(x, at, c) for c in stops.T]).tolist()]
