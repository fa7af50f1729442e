"""The kernel's side of a scene: what it sends, and what it keeps."""

import gc
import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from rbdlab import view


@pytest.fixture(autouse=True)
def close_scenes():
    yield
    for widget in view.scenes():
        widget.close()


def listen(widget):
    sent = []
    widget.send = lambda message: sent.append(json.loads(json.dumps(message, allow_nan=False)))
    return sent


@pytest.fixture
def widget():
    @view.interact(x=view.slider(0, 1, 0.5), ball=view.toggle(True), caption="A test.")
    def widget(scene, x, ball):
        scene.mesh(np.eye(3), [[0, 1, 2]])
        scene.arrow([0, 0, 0], [1 / x, 0, 0])
        if ball:
            scene.point([1, 0, 0])
        scene.plot(ylim=(0, 1)).line([0, 1], [0, x])

    return widget


def test_only_changes_travel_and_the_plot_comes_last(widget):
    sent = listen(widget)
    widget.set(x=0.25, ball=False)
    assert [(list(m["changed"]), m["gone"], m["done"]) for m in sent] == [
        (["arrows/1"], ["points/1"], False),
        (["plot/1"], [], True),
    ]


def test_the_changes_add_up_to_the_state(widget):
    items, sent = dict(widget.get_state()["content"]["items"]), listen(widget)
    for x, ball in [(0.1, False), (0.0, True), (0.9, True)]:
        widget._on_request(widget, {"settings": {"x": x, "ball": ball}}, [])
    for message in sent:
        items = {k: v for k, v in (items | message["changed"]).items() if k not in message["gone"]}
    state = json.loads(json.dumps(widget.get_state()["content"]))
    assert state == {"items": items, "version": len(sent), "settings": {"x": 0.9, "ball": True}}
    errors = [m["changed"]["error"]["text"] for m in sent if "error" in m["changed"]]
    assert len(errors) == 1 and "ZeroDivisionError" in errors[0] and "error" not in items


def test_an_error_in_the_first_drawing_is_raised():
    with pytest.raises(ZeroDivisionError):
        view.interact(x=view.slider(0, 1), caption="Fails.")(lambda scene, x: 1 / x)
    assert view.scenes() == []


def test_dragging_takes_no_memory(widget):
    def drag(start):
        for x in np.linspace(start, start + 0.4, 150):
            widget.set(x=x)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = drag(0.1)
        assert drag(0.55) - before < 20_000
    finally:
        tracemalloc.stop()


def test_controls_give_their_values():
    got = {}
    widget = view.interact(
        turn=view.angle(0, 180, 90),
        n=view.slider(1, 9, 3, step=2),
        height=view.slider(0, 5, 2),  # also the name of an option
        body=view.choice({"light": 1.0, "heavy": 9.0}, "heavy"),
        caption="Controls.",
    )(lambda scene, **values: got.update(values))
    assert got == {"turn": np.pi / 2, "n": 3, "height": 2, "body": 9}
    assert (type(got["n"]), type(got["height"])) == (int, float)
    for bad, message in [({"n": 11}, "outside"), ({"body": "x"}, "options"), ({"m": 1}, "named")]:
        with pytest.raises(ValueError, match=message):
            widget.set(**bad)


def test_a_later_cell_does_not_change_an_earlier_scene():
    notebook = {"__name__": "__main__", "view": view, "got": []}
    cell = """
m = 2
def weight(g): return m * g
@view.interact(g=view.slider(1, 10), caption="Weight.")
def widget(scene, g): got.append(weight(g))
"""
    exec(cell, notebook)
    exec("m = 100; widget.set(g=10)", notebook)
    assert notebook["got"] == [2, 20]


def test_meshcats_log_keeps_only_what_counts():
    import meshcat.geometry

    vis = view.visualizer("Meshcat.")
    vis["a/b"].set_object(meshcat.geometry.Sphere(np.float32(1)))
    vis["ab"].set_object(meshcat.geometry.Box(np.ones(3)))
    for _ in range(50):
        vis["ab"].set_transform(np.eye(4, dtype=int))
    vis["a"].delete()
    log = sorted((item["number"], item["path"]) for item in vis.window.items.values())
    assert log == [(2, "/meshcat/ab"), (52, "/meshcat/ab"), (53, "/meshcat/a")]
    with pytest.raises(ValueError, match="NaN"):
        vis["ab"].set_transform(np.full((4, 4), np.nan))


def test_the_manuals_examples_run():
    import lecture_run

    manual = (Path(__file__).parents[2] / "docs/scenes.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    report = lecture_run.drive_scenes()
    assert len(report) >= 7 and not any(scene["errors"] for scene in report)
