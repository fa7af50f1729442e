"""The step-through draws every step of any model, with the library's numbers."""

import base64
import re

import numpy as np
import pytest
from samples import every_joint

import rbdlab as rb
from rbdlab import models, view


def shown(widget, kind="text"):
    return " ".join(i["html"] for i in widget.content["items"].values() if i["kind"] == kind)


def marked(widget):
    lines = re.findall(
        r'class="rbd-marked".*?(?=<span [^>]*display:block|$)', shown(widget, "source")
    )
    return re.sub("<[^>]*>", "", " ".join(lines))


def walk(widget, **settings):
    widget.set(step=0, **settings)
    for step in range(int(widget.content["items"]["limit/step"]["high"]) + 1):
        widget.set(step=step)
        yield step


@pytest.mark.parametrize("algorithm", ["RNEA", "CRBA", "ABA"])
@pytest.mark.parametrize("gravity", ["as weights", "by the trick"])
def test_every_step_of_every_joint_marks_its_source(algorithm, gravity):
    model = every_joint(np.random.default_rng(0))
    widget = view.step_through(model, W_ext={"tool": [1, 2, 3, 4, 5, 6]})
    seen = set()
    for _ in walk(widget, algorithm=algorithm, gravity=gravity, close=gravity == "as weights"):
        assert marked(widget)
        seen.add(shown(widget))
    assert len(seen) == widget.settings["step"] + 1


def test_a_pendulum_at_rest_has_true_accelerations_first():
    widget = view.step_through(models.pendulum(2, 1), [np.pi / 2], [0], [0], step=2)
    assert "A[i] =" in marked(widget) and "9.81" not in shown(widget)
    widget.set(gravity="by the trick")
    assert "9.81" in shown(widget)
    for gravity in "by the trick", "as weights":
        widget.set(step=6, gravity=gravity)
        assert "(19.62)" in shown(widget)


def test_bodies_not_yet_visited_can_be_seen():
    widget = view.step_through(models.spatial_arm(), step=1)
    solids = [item for item in widget.content["items"].values() if item["kind"] == "solid"]
    assert 0.2 < min(item["opacity"] for item in solids) < solids[0]["opacity"] / 2


def test_a_mimic_joint_is_said_to_share_its_column():
    model = every_joint(np.random.default_rng(0), mimic=True)
    widget = view.step_through(model, algorithm="crba")
    said = ["share a row and a column" in shown(widget) for _ in walk(widget)]
    assert any(said) and not all(said)


def test_the_mass_matrix_fills_in():
    model, counts = models.branched_tree(), []
    widget = view.step_through(model, [0.1, 0.2, 0.3, 0.4, 0.5], algorithm="crba")
    for _ in walk(widget):
        for item in widget.content["items"].values():
            if item["kind"] == "readout" and item["value"]["shape"] == [1, 5, 5]:
                M = np.frombuffer(base64.b64decode(item["value"]["data"])).reshape(5, 5)
                counts.append(np.isfinite(M).sum())
    assert counts == [1, 2, 4, 5, 7, 9, 10, 12, 13, 15, 17, 25]
    np.testing.assert_array_equal(M, rb.mass_matrix(model, [0.1, 0.2, 0.3, 0.4, 0.5]))


@pytest.mark.parametrize(("quantity", "line"), [("H", "H[i] ="), ("A", "A[i] ="), ("F", "F[p] =")])
@pytest.mark.parametrize("fault", [0.5, np.nan])
def test_it_opens_at_the_students_first_fault(quantity, line, fault):
    def mine(*arguments):
        found = rb.rnea(*arguments)
        getattr(found, quantity)[1] = getattr(found, quantity)[1] + fault
        return found

    widget = view.step_through(models.spatial_arm(), mine=mine)
    assert line in marked(widget) and "Body 1" in shown(widget)
    assert sum("first that differs" in shown(widget) for _ in walk(widget)) == 1


def test_what_aba_cannot_take_is_said():
    model = every_joint(np.random.default_rng(0), mimic=True)
    widget = view.step_through(model)
    widget.set(algorithm="ABA")
    assert "independent joints" in shown(widget)
    with pytest.raises(rb.ModelError, match="mimic"):
        view.step_through(model, algorithm="aba")


def test_names_stay_text():
    name = "<b>$x^$"
    link = rb.Link(name, None, rb.joints.revolute(), inertia=rb.inertia.point(1, [1, 0, 0]))
    widget = view.step_through(rb.Model([link]), step=1)
    assert "&lt;b&gt;$x^$" in shown(widget)


def test_bad_input_names_its_cause():
    import sympy

    arm = models.spatial_arm()
    for model, options, words in [
        (arm, {"q": [1, 2]}, "length 3"),
        (arm, {"qdd": [1, np.nan, 2]}, "NaN"),
        (arm, {"algorithm": "rnae"}, "one or more of"),
        (arm, {"W_ext": {"hand": np.ones(6)}}, "no link 'hand'"),
        (models.pendulum(sympy.Symbol("m")), {}, "symbols"),
        (models.chain(201), {}, "takes 200"),
        (rb.Model([rb.Link("rock")]), {}, "no joint"),
    ]:
        with pytest.raises(ValueError, match=words):
            view.step_through(model, **options)


def test_a_humanoid_with_meshes():
    import peers

    model = peers.quietly(peers.urdf("talos_reduced"), True)
    widget = view.step_through(model)
    for algorithm in "RNEA", "CRBA", "ABA":
        widget.set(algorithm=algorithm, step=60)
        assert marked(widget)
    assert any(item["kind"] == "geometry" for item in widget.content["items"].values())


def test_a_cell_shows_it_once_and_a_later_cell_again():
    import nbformat
    from nbclient import NotebookClient

    first = "import rbdlab as rb\n(walk := rb.view.step_through(rb.models.pendulum()))"
    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [first, "walk"])])
    for cell in NotebookClient(book).execute().cells:
        (output,) = cell.outputs
        assert "application/vnd.jupyter.widget-view+json" in output.data


@pytest.mark.parametrize("algorithm", ["RNEA", "ABA"])
def test_the_result_has_an_arrow_at_each_joint(algorithm):
    widget = view.step_through(models.spatial_arm(), [0, 0.5, -1], [0, 0, 0], [9, 3, 9])
    *_, _ = walk(widget, algorithm=algorithm)
    assert sum(item["kind"] == "arrows" for item in widget.content["items"].values()) == 3
