"""Compiled dynamics equals the plain functions on the robots of example-robot-data."""

import numpy as np
import peers
import pytest

import rbdlab as rb

QUICK = {"ur5_robot", "panda", "solo12", "talos_reduced", "romeo"}


def assert_same(function, model, *batch, tolerance=1e-11):
    expected = np.array([function(model, *state) for state in zip(*batch, strict=True)])
    compiled = rb.compile(function, model)
    for found in compiled(*batch), [compiled(*state) for state in zip(*batch, strict=True)]:
        assert abs(found - expected).max(initial=0) <= tolerance * abs(expected).max(initial=0)


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(p, id=peers.label(p), marks=() if p.stem in QUICK else pytest.mark.slow)
        for p in peers.URDFS
    ],
)
def test_equal_to_the_plain_functions(path):
    model, rng = peers.quietly(path, path in peers.LEGGED), np.random.default_rng(0)
    q = np.array([model.random_q(rng) for _ in range(3)])
    for body in model.joints.values():
        if body.joint.kind == "revolute" and not model.has_mimics:
            q[2, body.q] += 1e6
    qd, x = rng.normal(size=(2, 3, model.nv))
    assert_same(rb.inverse_dynamics, model, q, qd, x)
    assert_same(rb.mass_matrix, model, q)
    try:
        rb.forward_dynamics(model, q[0], qd[0], x[0])
    except rb.SingularError:
        with pytest.raises(rb.SingularError, match="moves no mass"):
            rb.compile(rb.forward_dynamics, model)(q, qd, x)
    else:
        assert_same(rb.forward_dynamics, model, q, qd, x)
