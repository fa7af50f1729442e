"""Every robot of example-robot-data has the dynamics that Pinocchio finds in the same file."""

import numpy as np
import peers
import pytest

import rbdlab as rb

pin = pytest.importorskip("pinocchio", reason="needs Pinocchio, of the group `peers`")

FRAMES = {"body": pin.LOCAL, "space": pin.WORLD, "aligned": pin.LOCAL_WORLD_ALIGNED}
MIMICKING = [path for path in peers.URDFS if b"<mimic" in path.read_bytes()]
ROBOTS = [
    pytest.param(path, floating, mimic, id=f"{peers.label(path)}-{how}")
    for how, paths, floating, mimic in (
        ("fixed", peers.URDFS, False, False),
        ("floating", peers.LEGGED, True, False),
        ("mimic", MIMICKING, False, True),
    )
    for path in paths
]


def agree(ours, theirs):
    assert np.shape(ours) == np.shape(theirs)
    size = np.abs(theirs).max(initial=0)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9 * size + 1e-15)


def compare(pair):
    model, theirs, data = pair.model, pair.pin, pair.data
    q, qd, qdd = pair.random_state()
    pq, pv, pa = pair.pin_q(q), pair.pin_v(qd), pair.pin_v(qdd)

    agree(rb.inverse_dynamics(model, q, qd, qdd), pair.our_v(pin.rnea(theirs, data, pq, pv, pa)))
    agree(rb.gravity_torque(model, q), pair.our_v(pin.computeGeneralizedGravity(theirs, data, pq)))
    C = pin.computeCoriolisMatrix(theirs, data, pq, pv)
    agree(rb.coriolis_matrix(model, q, qd), pair.our_matrix(C))
    M = pair.our_matrix(pin.crba(theirs, data, pq))
    agree(rb.mass_matrix(model, q), M)

    pin.computeJointJacobians(theirs, data, pq)
    pin.updateFramePlacements(theirs, data)
    poses = rb.forward_kinematics(model, q)
    assert len(poses) == sum(frame.type == pin.BODY for frame in theirs.frames)
    agree(list(poses.values()), [data.oMf[pair.frame(link)].homogeneous for link in poses])
    if not model.nv:
        return
    for link in poses.keys() - {link.parent for link in model.links.values()}:
        for frame, name in FRAMES.items():
            J = pin.getFrameJacobian(theirs, data, pair.frame(link), name)
            agree(rb.jacobian(model, q, link, frame), pair.our_jacobian(J))

    agree(rb.total_mass(model), pin.computeTotalMass(theirs))
    agree(rb.center_of_mass(model, q), pin.centerOfMass(theirs, data, pq))
    agree(rb.kinetic_energy(model, q, qd), pin.computeKineticEnergy(theirs, data, pq, pv))
    P = pin.computeCentroidalMomentum(theirs, data, pq, pv).vector
    agree(rb.momentum(model, q, qd), P[peers.SWAP])

    tau, scale = qdd, np.sqrt(abs(M.diagonal()))
    if scale.min() < 1e-8 or np.linalg.cond(M / np.outer(scale, scale)) > 1e12:
        with pytest.raises(rb.SingularError, match="moves no mass"):
            rb.forward_dynamics(model, q, qd, tau)
    elif model.has_mimics:
        bias = pair.our_v(pin.nonLinearEffects(theirs, data, pq, pv))
        agree(rb.forward_dynamics(model, q, qd, tau), np.linalg.solve(M, tau - bias))
    else:
        their_qdd = pin.aba(theirs, data, pq, pv, pair.pin_v(tau))
        agree(rb.forward_dynamics(model, q, qd, tau), pair.our_v(their_qdd))


@pytest.mark.parametrize(("path", "floating", "mimic"), ROBOTS)
def test_the_same_dynamics(path, floating, mimic):
    compare(peers.load(path, floating, mimic))


def test_the_same_files_are_refused():
    empty = peers.urdf("ur3")
    assert set(peers.ALL_URDFS) - set(peers.URDFS) == {empty}
    with pytest.raises(ValueError):
        pin.buildModelFromUrdf(str(empty))
    with pytest.raises(rb.ModelError, match="has no <link>"):
        rb.load_urdf(empty)


@pytest.mark.parametrize("name", ["panda", "baxter", "talos_full_v2", "pr2"])
def test_with_mimic_joints_forward_and_inverse_dynamics_undo_each_other(name):
    pair = peers.load(peers.urdf(name), False, True)
    q, qd, qdd = pair.random_state(1)
    assert pair.model.nv < pair.pin.nv
    tau = rb.inverse_dynamics(pair.model, q, qd, qdd)
    agree(rb.forward_dynamics(pair.model, q, qd, tau), qdd)


@pytest.mark.parametrize("name", ["panda", "baxter"])
def test_pinocchios_own_mimic_joints(name):
    model = peers.quietly(peers.urdf(name))
    theirs = pin.buildModelFromUrdf(str(peers.urdf(name)), mimic=True)
    order = np.argsort([theirs.joints[theirs.getJointId(k)].idx_v for k in model.joint_names])
    state = np.random.default_rng(2).normal(size=(3, model.nv))
    tau = pin.rnea(theirs, theirs.createData(), *(x[order] for x in state))
    agree(rb.inverse_dynamics(model, *state)[order], tau)


@pytest.mark.parametrize("name", ["ur5_robot", "panda", "talos_reduced", "tiago"])
def test_the_same_limits_and_damping(name):
    pair = peers.load(peers.urdf(name))
    for joint_name, body in pair.model.joints.items():
        joint = pair.pin.joints[pair.pin.getJointId(joint_name)]
        ends = pair.pin.lowerPositionLimit[joint.idx_q], pair.pin.upperPositionLimit[joint.idx_q]
        assert pair.model.links[body.name].limits == (ends if joint.nq == 1 else None)
        assert body.damping == pair.pin.damping[joint.idx_v]


@pytest.mark.parametrize("kind", ["floating", "planar"])
@pytest.mark.parametrize("joint", ["shoulder_pan_joint", "elbow_joint"])
def test_joints_with_several_coordinates(tmp_path, kind, joint):
    """Pinocchio takes every plane to be normal to z, whatever the axis."""
    before, start, rest = peers.urdf("ur5_robot").read_text().partition(f'<joint name="{joint}"')
    own, end, after = rest.partition("</joint>")
    own = own.replace("revolute", kind).replace('<axis xyz="0 1 0"', '<axis xyz="0 0 1"')
    (tmp_path / "changed.urdf").write_text(before + start + own + end + after)
    pair = peers.load(tmp_path / "changed.urdf")
    assert pair.model.nv == 5 + {"floating": 6, "planar": 3}[kind]
    compare(pair)
