"""Text, listings, plots and colours."""

import html
import inspect
import re

import numpy as np
import pytest

from rbdlab import se3, view
from rbdlab.view import colors, figures
from rbdlab.view.text import rich


@pytest.mark.parametrize(
    "text",
    ["<img src=x>", r"$\text{<img src=x>}$", r"$\text{&lt;img src=x&gt;}$", r"$\href{x}{<img}$"],
)
def test_text_stays_text(text):
    assert not re.search("<img|href", rich(text))


def test_mathematics():
    assert re.sub("</?mrow>", "", rich("$V_b^s$")) == (
        "<math><msubsup><mi>V</mi><mi>b</mi><mi>s</mi></msubsup></math>"
    )
    assert rich(r"\$5 and \$6") == "$5 and $6"
    with pytest.raises(ValueError, match=r"\\omgea"):
        rich(r"$\omgea$")


@pytest.mark.parametrize(
    "latex, markup",
    [
        (r"\mathrm{d}", '<mi mathvariant="normal">d</mi>'),
        (r"\mathcal V", 'calligraphic" mathvariant="normal">V<'),
        (r"\mathcal{I}", 'calligraphic" mathvariant="normal">I<'),
        (r"\mathbb R", "ℝ"),
        (r"\begin{aligned}a&=b\\c&=d\end{aligned}", "<mtable"),
        ("a = -b", '<mo form="prefix">−'),
    ],
)
def test_usual_spellings(latex, markup):
    assert markup in rich(f"${latex}$")


def test_a_listing_is_the_source():
    listing = view.source(se3.Ad, docstring=True)
    assert listing.text == inspect.getsource(se3.Ad).rstrip()
    rows = listing.html.split('<span style="display:block')[1:]
    shown = [html.unescape(re.sub("<.*?>", "", "<" + row)).rstrip() for row in rows]
    assert shown == listing.text.splitlines()


def example(a):
    """Gone.

    All of it.
    """
    b = a < 1
    c = 2
    return b, c


def test_a_listing_is_cut_and_marked():
    assert view.source(example).text.splitlines()[:2] == ["def example(a):", "    b = a < 1"]
    listing = view.source(example, first="b =", last="c =", mark="c = 2")
    assert listing.text == "    b = a < 1\n    c = 2"
    assert ["a &lt;" in part for part in listing.html.split("rbd-marked")] == [True, False]
    with pytest.raises(ValueError, match="no line holds 'd ='"):
        view.source(example, mark="d =")


@pytest.mark.parametrize("log", [(False, False), (False, True), (True, True)])
def test_data_land_where_matplotlib_puts_them(log):
    x, y, xlim, ylim = np.array([0.2, 3.0]), np.array([40, 0.5]), (0.1, 5.0), (0.01, 100.0)
    ax = figures._reused_axes(log, True)
    ax.set(xlim=xlim, ylim=ylim)
    theirs = ax.transData.transform(np.column_stack([x, y])) * 72 / ax.figure.dpi
    theirs[:, 1] = figures.SIZE[1] - theirs[:, 1]
    np.testing.assert_allclose(figures.to_pixels(x, y, xlim, ylim, log), theirs)


@pytest.mark.parametrize(
    "data", [[0, 0], [5, 5 + 1e-12], [-1e-16, 3e-16], [1, np.nan, np.inf, 7.3], [-2e9, -1e9], []]
)
@pytest.mark.parametrize("log", [False, True])
def test_limits_hold_the_data(data, log):
    low, high = figures.limits(np.array(data, dtype=float), (None, None), log, tight=False)
    assert low < high
    assert all(low <= x <= high for x in data if np.isfinite(x) and (x > 0 or not log))


def test_a_free_figure_follows_the_theme_and_keeps_text_as_text():
    svg = figures.free_figure(lambda ax: ax.plot([0, 1]) and ax.set_title("--><b>"), (3, 2))
    assert colors.css("ink") in svg and "<b>" not in svg and "<style" not in svg


@pytest.mark.parametrize("hue", sorted(set(colors.TONES) - {"steel"}))
def test_colours_stand_out_in_both_themes(hue):
    """WCAG asks for a contrast of 3 in graphics."""

    def luminance(color):
        rgb = np.array(list(bytes.fromhex(color[1:]))) / 255
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    light, dark = colors.TONES[hue]
    assert luminance("#ffffff") / luminance(light) >= 3
    assert luminance(dark) / luminance("#191b1e") >= 3
