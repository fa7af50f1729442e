"""Inputs on which users of other libraries got wrong answers: see cases/README.md."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest

import rbdlab as rb
from rbdlab import se3, so3
from rbdlab.files import meshes

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


def so3_log(R, w, either_sign):
    got = so3.log(R)
    return [(got * np.sign(got @ w) if either_sign else got, w)]


def se3_exp(V, H):
    return [(se3.exp(V), H), (se3.exp(np.array(V)), H)]


def se3_log(H, V):
    return [(se3.log(H), V)]


def wrench_transform(H_a_b, W_b, W_a):
    framed = rb.Wrench(W_b, on="b", frame="b").to(rb.Pose(H_a_b, of="b", wrt="a"))
    return [(se3.coAd(H_a_b) @ W_b, W_a), (np.asarray(framed), W_a)]


def inverse_dynamics(urdf, q, qd, qdd, tau, W_ext=None):
    model = rb.load_urdf(FOLDER / urdf)
    assert sorted(model.joint_names) == sorted(tau)
    q, qd, qdd, tau = ([x[name] for name in model.joint_names] for x in (q, qd, qdd, tau))
    return [(rb.inverse_dynamics(model, q, qd, qdd, W_ext), tau)]


def floating_forward_dynamics(urdf, q, qd, tau, qdd):
    return [(rb.forward_dynamics(rb.load_urdf(FOLDER / urdf, floating=True), q, qd, tau), qdd)]


def mesh_extent(urdf, link, extent):
    (shape,) = rb.load_urdf(FOLDER / urdf).links[link].shapes
    points = np.vstack([part.vertices for part in meshes.load(shape)])
    return [(np.ptp(points @ shape.pose[:3, :3].T, axis=0), extent)]


def each(messages):
    chosen = [case for case in CASES if case["kind"].startswith("load_") == messages]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


@each(messages=False)
def test_numbers(case):
    with warnings.catch_warnings():
        warnings.simplefilter("error", rb.ModelWarning)
        pairs = globals()[case["kind"]](**case["input"], **case["expected"])
    for got, expected in pairs:
        np.testing.assert_allclose(got, expected, rtol=0, atol=case["abs_tol"])


@each(messages=True)
def test_messages(case):
    path = FOLDER / case["input"]["urdf"]
    if case["kind"] == "load_error":
        with pytest.raises(rb.ModelError) as caught:
            rb.load_urdf(path)
        message = str(caught.value)
    else:
        with pytest.warns(rb.ModelWarning) as caught:
            rb.load_urdf(path)
        (message,) = (str(w.message) for w in caught if w.category is rb.ModelWarning)
    assert [word for word in case["expected"]["mentions"] if word not in message] == []
