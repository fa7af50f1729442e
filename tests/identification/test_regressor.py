"""The regressor against RNEA, a closed form and Pinocchio, and base parameters against counts."""

import numpy as np
import peers
import pytest
from samples import close, every_joint, random_inertia, random_state, seeded

import rbdlab as rb
from rbdlab import inertia, models

pi = np.pi


def with_other_inertias(model, rng):
    for name in model.links:
        model = model.with_link(name, inertia=random_inertia(rng))
    return model


@seeded
@pytest.mark.parametrize("mimic", [False, True])
def test_the_regressor_gives_the_torques_of_any_inertias(seed, mimic):
    rng = np.random.default_rng(seed)
    model = every_joint(rng, mimic)
    other, state = with_other_inertias(model, rng), random_state(model, rng)
    tau = rb.regressor(model, *state) @ rb.inertial_parameters(other)
    close(tau, rb.inverse_dynamics(other, *state), 1e-10)


def test_a_pendulum_in_symbols():
    import sympy

    q, qd, qdd, g = sympy.symbols("q qd qdd g")
    Y = sympy.simplify(sympy.Matrix(rb.regressor(models.pendulum(g=g), [q], [qd], [qdd])))
    assert list(Y) == [0, -g * sympy.cos(q), 0, -g * sympy.sin(q), 0, 0, qdd, 0, 0, 0]


def test_it_compiles():
    rng = np.random.default_rng(0)
    model = every_joint(rng, mimic=True)
    states = [random_state(model, rng) for _ in range(3)]
    batch = rb.compile(rb.regressor, model)(*map(np.array, zip(*states, strict=True)))
    close(batch, [rb.regressor(model, *state) for state in states], 1e-10)


@pytest.mark.parametrize(
    ("name", "floating", "mimic"),
    [("ur5_robot", False, False), ("panda", False, True), ("talos_reduced", True, False)],
)
def test_it_is_pinocchios(name, floating, mimic):
    pair = peers.load(peers.urdf(name), floating, mimic)
    import pinocchio as pin

    q, qd, qdd = pair.random_state()
    Y = pin.computeJointTorqueRegressor(
        pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd), pair.pin_v(qdd)
    )
    order = [pair.pin.getJointId(pair.model.links[b.name].joint_name) for b in pair.model.bodies]
    theirs = np.hstack([pair.our_v(Y)[:, 10 * j - 10 : 10 * j] for j in order])
    close(rb.regressor(pair.model, q, qd, qdd), theirs, 1e-11)


def counts(model):
    return len(rb.base_parameters(model)), len(rb.base_parameters(model.changed(gravity=[0, 0, 0])))


def puma(scale=1.0):
    return rb.from_dh(
        d=np.multiply(scale, [0.67183, 0, 0.15005, 0.4318, 0, 0]),
        a=np.multiply(scale, [0, 0.4318, 0.0203, 0, 0, 0]),
        alpha=[pi / 2, 0, -pi / 2, pi / 2, -pi / 2, 0],
    )


def test_counts_of_a_planar_arm():
    assert counts(models.planar_arm()) == (6, 4)
    assert len(rb.base_parameters(models.planar_arm().changed(gravity=[0, 9.81, 0]))) == 4


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_counts_of_the_puma_at_any_size(scale):
    assert counts(puma(scale)) == (36, 34)
    assert len(rb.base_parameters(puma(scale).changed(gravity=[9.81, 0, 0]))) == 38


def test_counts_of_the_ur5_and_the_panda():
    assert counts(peers.quietly(peers.urdf("ur5_robot"))) == (36, 34)
    panda = peers.quietly(peers.urdf("panda"), mimic=False)
    assert len(rb.base_parameters(panda)) == 51
    for finger in "panda_leftfinger", "panda_rightfinger":
        panda = panda.with_link(finger, joint=rb.joints.fixed(), limits=None)
    assert counts(panda) == (43, 39)


def test_formulas_of_a_double_pendulum():
    base = rb.base_parameters(models.double_pendulum(l1=0.3), rotor=True)
    assert [str(p) for p in base] == [
        "mx[link1]",
        "mz[link1] - 0.3 m[link2]",
        "Jyy[link1] + 0.09 m[link2] + rotor[joint1]",
        "mx[link2]",
        "mz[link2]",
        "Jyy[link2]",
        "rotor[joint2]",
    ]
    assert [p.unit for p in base[:3]] == ["kg m", "kg m", "kg m²"]
    assert "m[link1]" in base.without_effect and "m[link2]" not in base.without_effect


@pytest.mark.parametrize("mimic", [False, True])
def test_base_parameters_give_every_torque_and_none_is_spare(mimic):
    rng = np.random.default_rng(1)
    model = every_joint(rng, mimic)
    base, other = rb.base_parameters(model), with_other_inertias(model, rng)
    states = [random_state(model, rng) for _ in range(12)]
    Y = np.vstack([rb.regressor(model, *state)[:, base.kept] for state in states])
    tau = np.concatenate([rb.inverse_dynamics(other, *state) for state in states])
    close(Y @ base.values(other), tau, 1e-9)
    assert np.linalg.matrix_rank(Y, 1e-6) == len(base)


def test_mass_on_a_joints_axis_may_belong_to_either_link():
    arm = models.spatial_arm()
    on_upper, on_fore = (
        arm.with_link(link, inertia=arm.links[link].inertia + inertia.point(2, at))
        for link, at in [("upper_arm", [0.5, 0.3, 0]), ("forearm", [0, -0.2, 0])]
    )
    on_fore_too = arm.with_link(
        "forearm", inertia=arm.links["forearm"].inertia + inertia.point(2, [0, 0.38, 0])
    )
    base = rb.base_parameters(arm)
    close(base.values(on_upper), base.values(on_fore_too))
    assert abs(base.values(on_upper) - base.values(on_fore)).max() > 0.1


def test_what_has_no_base_parameters_is_refused():
    import sympy

    with pytest.raises(rb.ModelError, match="symbols"):
        rb.base_parameters(models.double_pendulum(l1=sympy.Symbol("l")))
    with pytest.raises(rb.ModelError, match="1 to 200 moving bodies"):
        rb.base_parameters(models.chain(201))
    with pytest.raises(rb.ModelError, match="closed loop"):
        rb.base_parameters(models.planar_arm().changed(loops=[object()]))
    with pytest.raises(rb.ModelError, match="other links"):
        rb.base_parameters(models.pendulum()).values(models.double_pendulum())
