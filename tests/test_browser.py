"""Real JupyterLab, started by `rbdlab lab` under a base URL, in Chromium."""

import itertools
from urllib.parse import urlsplit

import browser
import lecture_run
import pytest

SETUP = """
import numpy as np
import rbdlab as rb
from rbdlab import se3, view
"""
BOX = """
@view.interact(x=view.slider(0, 1, 0.2, "shift"), caption="A box.", extent=1, center=(0.5, 0, 0))
def _(scene, x):
    scene.box([0.3, 0.3, 0.3], se3.translation([x, 0, 0]))
    scene.readout("$x$", x, "m")
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    browser.require_browser()
    folder = tmp_path_factory.mktemp("course")
    with browser.server(folder, base_url="/user/ada/") as address, browser.chromium() as page:
        yield folder, address, page


@pytest.fixture
def run(lab, request):
    """Runs a lecture, or a new notebook of the given cells."""
    folder, address, page = lab
    books = []

    def run(*cells, name=f"{request.node.name}.ipynb"):
        if cells:
            browser.write_notebook(folder / name, SETUP, *cells)
        books.append(browser.Notebook(page, address, name))
        books[-1].run_all()
        assert books[-1].errors() == []
        return books[-1]

    page.errors.clear()
    yield run
    assert [
        error for error in page.errors if "blob:" in error
    ] == []  # scenes' code runs from blobs
    for book in books:
        book.shut_down()


def test_a_lecture_answers_its_slider_and_asks_no_other_host(lab, run):
    _, (url, _), page = lab
    run(name=lecture_run.LECTURES[0].name).answering_scene()
    assert browser.hosts(page) == {urlsplit(url).netloc}
    assert not [request for request in page.requests if "favicon-busy" in request]


def test_a_scene_survives_a_reload_and_a_rerun(run):
    book = run(BOX, "len(view.scenes())")
    (scene,) = book.scenes()
    first = scene.picture()
    scene.slide(1)
    moved = scene.picture()
    assert moved != first

    book.reload()
    (scene,) = book.scenes()
    assert scene.picture() == moved
    assert scene.text("output").startswith("1.00")
    scene.slide(0.2)
    assert scene.picture() == first

    scene.slide(1)
    book.run_all()
    (scene,) = book.scenes()
    assert scene.picture() == first
    assert book.outputs()[-1][0]["data"]["text/plain"] == "1"


def test_a_second_view_follows_the_first(run):
    first, second = run(BOX, "view.scenes()[0]").scenes()
    before = second.picture()
    first.slide(1)
    second.settle()
    assert before != second.picture() == first.picture()
    assert second.text("output").startswith("1.00")


def test_thirty_scenes_are_all_drawn_and_alive(run):
    book = run(*[BOX] * 30)
    assert [scene.painted() > 1000 for scene in book.scenes()] == [True] * 30
    scene = next(book.scenes())
    before = scene.picture()
    scene.slide(1)
    assert scene.painted() > 1000 and scene.picture() != before


def test_controls_errors_and_stale_values(run):
    book = run(
        """
calls = []

@view.interact(n=view.slider(0, 50, 1, step=1), on=view.toggle(True), caption="<b>plain</b>")
def _(scene, n, on):
    calls.append(n)
    scene.text(f"{1 / n:.2f} after {len(calls)} <img src=x>")
    if on:
        scene.sphere(0.5)
"""
    )
    (scene,) = book.scenes()
    slider = scene.root.query_selector(".rbd-slider input")
    assert scene.text("figcaption") == "<b>plain</b>"

    slider.press("ArrowLeft")
    scene.settle()
    assert "ZeroDivisionError" in scene.text(".rbd-error") and "1 / n" in scene.text(".rbd-error")
    assert scene.painted() > 1000  # the last good picture stays

    slider.evaluate(
        """input => { for (let n = 1; n <= 50; n++) {
            input.value = n;
            input.dispatchEvent(new Event("input"));
        } }"""
    )
    scene.settle()
    assert scene.text(".rbd-text") == "0.02 after 4 <img src=x>"  # of fifty, the first and the last
    assert scene.text(".rbd-error") == ""

    scene.root.query_selector(".rbd-toggle input").press("Space")
    scene.settle()
    assert scene.painted() == 0


def test_playback_needs_no_kernel_and_labels_keep_apart(lab, run):
    book = run(
        """
@view.interact(caption="A throw.", extent=1.5, center=(1, 0, 0))
def _(scene):
    t = np.linspace(0, 2, 101)
    scene.play(t)
    scene.point(np.outer(t, [1, 0, 0]), radius=0.1)
    scene.trail(np.outer(t, [1, 0, 0]))
    for k in range(8):
        scene.label([1, 0, 0], f"$v_{k}$")
    scene.readout("$t^2$", t**2)
    scene.plot("t", "x", ylim=(0, 4)).line(t, t**2)
"""
    )
    (scene,) = book.scenes()
    book.shut_down()
    start = scene.picture()
    scene.seek(0.75)
    assert scene.picture() != start and scene.text(".rbd-numbers") == "2.25"

    def middle(element):
        box = element.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    # The cursor stands where matplotlib has put the tick for its time.
    ticks = scene.root.query_selector_all("[id^=xtick] text")
    tick = next(tick for tick in ticks if tick.text_content() == "1.5")
    dot = scene.root.query_selector(".rbd-cursor circle")
    assert middle(dot)[0] == pytest.approx(middle(tick)[0], abs=1.5)

    boxes = [label.bounding_box() for label in scene.root.query_selector_all(".rbd-labels > span")]
    assert len(boxes) == 8
    for a, b in itertools.combinations(boxes, 2):
        assert any(
            a[axis] + a[size] <= b[axis] or b[axis] + b[size] <= a[axis]
            for axis, size in (("x", "width"), ("y", "height"))
        )

    scene.root.query_selector(".rbd-player button").click()
    lab[2].wait_for_function(
        "root => root.querySelector('.rbd-numbers').textContent !== '2.25'", arg=scene.root
    )


def test_the_picture_turns_and_resets(run):
    (scene,) = run(BOX).scenes()
    start = scene.picture()
    scene.drag("canvas", 0.1, 0.3)
    assert scene.picture() != start
    scene.root.query_selector("canvas").dblclick()
    scene.settle()
    assert scene.picture() == start


def test_meshcat_code_draws_from_a_later_cell_and_survives_a_reload(run):
    book = run(
        "import meshcat.geometry\nvis = view.visualizer('Meshcat.')",
        """
vis["gone"].set_object(meshcat.geometry.Sphere(5))
vis["box"].set_object(meshcat.geometry.Box([0.5, 0.5, 0.5]))
for x in np.linspace(50, 0, 3000):
    vis["box"].set_transform(se3.translation([x, 0, 0]))
vis["gone"].delete()
""",
    )
    (scene,) = book.scenes()
    picture = scene.picture()
    assert 5_000 < scene.painted() < 30_000
    book.reload()
    (scene,) = book.scenes()
    assert scene.picture() == picture
