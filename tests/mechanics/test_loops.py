import inspect
import pickle
from functools import partial

import numpy as np
import pytest
from samples import close, derivative, every_joint, moved, random_inertia, random_pose, seeded

import rbdlab as rb
from rbdlab import joints, linkages, se3

PARALLEL = np.array([1, -1, 0, 1, 1])
KINDS = {"pin": None, "hinge": [1, -2, 0.5], "weld": None}
ROWS = {"pin": 3, "hinge": 5, "weld": 6}


def joined(tree, q, link_a, link_b, kind, rng):
    """The tree with a cut between two askew frames that coincide at q."""
    H, H_a = rb.forward_kinematics(tree, q), random_pose(rng)
    H_b = se3.inv(H[link_b]) @ H[link_a] @ H_a
    ends = [rb.Link("a", link_a, origin=H_a), rb.Link("b", link_b, origin=H_b)]
    return rb.close_loop(
        tree.changed(links=[*tree.links.values(), *ends]), "a", "b", kind, KINDS[kind]
    )


def spatial_loop(seed, kind, mimic=False):
    rng = np.random.default_rng(seed)
    tree = every_joint(rng, mimic)
    q = tree.random_q(rng)
    model = joined(tree, q, "tool", "puck", kind, rng)
    return model, q, rb.assemble_velocity(model, q, rng.normal(size=model.nv)), rng


def cranked(model, guess, joint, rate):
    q = rb.assemble(model, guess, hold=joint)
    return q, rb.assemble_velocity(model, q, np.full(model.nv, rate), hold=joint)


def energies(model, run):
    return np.array([rb.total_energy(model, *x) for x in zip(run.q, run.qd, strict=True)])


def gaps(model, run):
    return np.array([rb.loop_gap(model, q) for q in run.q])


@pytest.mark.parametrize("kind", KINDS)
def test_the_constraints_derivatives(kind):
    model, _, _, rng = spatial_loop(0, kind)
    q, qd = model.random_q(rng), rng.normal(size=model.nv)
    c = rb.loop_constraint(model, q, qd)
    close(
        c.rate, derivative(lambda h: rb.loop_constraint(model, moved(model, q, qd, h), qd).g), 1e-7
    )
    later = derivative(lambda h: rb.loop_constraint(model, moved(model, q, qd, h), qd).rate)
    close(c.bias, later, 1e-7)


@pytest.mark.parametrize("mimic", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_cuts_wrenches_move_the_tree_alike_and_do_no_work(kind, mimic):
    model, q, qd, rng = spatial_loop(1, kind, mimic)
    tau, W_ext = rng.normal(size=model.nv), {"slider": rng.normal(size=6)}
    found = rb.loop_dynamics(model, q, qd, tau, W_ext)
    close(rb.forward_dynamics(model, q, qd, tau, W_ext), found.qdd)
    close(rb.inverse_dynamics(model.tree, q, qd, found.qdd, W_ext | found.W_cut), tau, 1e-8)
    close(sum(W @ rb.jacobian(model, q, k) @ qd for k, W in found.W_cut.items()), 0, 1e-8)
    close(found.f[0], rb.forward_kinematics(model, q)["b"][:3, :3] @ found.W_cut["b"][3:], 1e-9)
    assert rb.mobility(model, q) == model.nv - ROWS[kind]


@seeded
@pytest.mark.parametrize("kind", ["pin", "weld"])
def test_a_spatial_loop_agrees_with_pinocchio(seed, kind):
    pin = pytest.importorskip("pinocchio", reason="the peers group is not installed")
    rng, links, theirs = np.random.default_rng(seed), [], pin.Model()
    for i, parent in enumerate([0, 1, 2, 3, 4, 1, 6, 7, 8], 1):
        axis, H, I = rng.normal(size=3), random_pose(rng), random_inertia(rng)
        links.append(rb.Link(f"{i}", f"{parent}" if parent else None, joints.revolute(axis), H, I))
        hinge = pin.JointModelRevoluteUnaligned(axis / np.linalg.norm(axis))
        theirs.addJoint(parent, hinge, pin.SE3(H), f"{i}")
        theirs.appendBodyToJoint(i, pin.Inertia(*rb.inertia.to_com(I)), pin.SE3.Identity())
    q, guess, tau = rng.normal(size=(3, 9))
    model = joined(rb.Model(links), q, "5", "9", kind, rng)
    qd, data = rb.assemble_velocity(model, q, guess), theirs.createData()
    H_a, H_b = (pin.SE3(np.array(model.frame(end)[1])) for end in "ab")
    contact = pin.ContactType.CONTACT_3D if kind == "pin" else pin.ContactType.CONTACT_6D
    cuts = [pin.RigidConstraintModel(contact, theirs, 9, H_b, 5, H_a, pin.LOCAL)]
    held = [cut.createData() for cut in cuts]
    pin.initConstraintDynamics(theirs, data, cuts, held)
    expected = pin.constraintDynamics(theirs, data, q, qd, tau, cuts, held)
    found, W = rb.loop_dynamics(model, q, qd, tau), held[0].contact_force
    close(found.qdd, expected, 1e-8)
    close(found.W_cut["b"], [*W.angular, *W.linear], 1e-8)


def test_a_floating_loop_keeps_its_energy_and_momentum():
    model, q, qd, _ = spatial_loop(2, "hinge")
    model = model.changed(gravity=[0, 0, 0])
    run = rb.simulate(model, q, qd, [0, 0.5, 1])
    close(np.ptp(energies(model, run)), 0, 1e-7)
    close(rb.momentum(model, run.q[-1], run.qd[-1]), rb.momentum(model, q, qd), 1e-7)
    close(gaps(model, run), 0)


@pytest.mark.parametrize("dt", [None, 1e-3, 1e-2])
def test_the_double_four_bar(dt):
    model, t = linkages.double_four_bar(), np.linspace(0, 10, 101)
    run = rb.simulate(model, PARALLEL * np.pi / 2, -PARALLEL, t, dt=dt)
    close(energies(model, run), 35.835, 1e-5)
    close(gaps(model, run), 0, 1e-10)
    close(run.q, np.outer(run.q[:, 0], PARALLEL), 1e-8)
    theta = [3.3378708031, 6.3410333613, 16.6543534867, 31.7505971870]
    close(np.pi / 2 - run.q[[10, 20, 50, 100], 0], theta, 1e-6 if dt else 1e-8)


@pytest.mark.parametrize("dt", [None, 1e-3, 5e-3])
def test_a_step_may_end_on_the_singular_pose(dt):
    model = linkages.double_four_bar()
    for miss in 0, 1e-8, -1e-7, 1e-6, -1e-5, 3e-5, 1e-4:
        run = rb.simulate(
            model, PARALLEL * np.pi / 2, -PARALLEL, [0, 0.7143555293 + miss, 2], dt=dt
        )
        close(run.q[-1], PARALLEL * (np.pi / 2 - 6.3410333613), 1e-7)
        close(energies(model, run), 35.835, 1e-6)


@pytest.mark.parametrize("tilt", [1e-4, 1e-3, 1e-2, 0.7])
@pytest.mark.parametrize("dt", [None, 1e-3])
def test_the_singular_pose_need_not_lie_along_an_axis(tilt, dt):
    flat, H = linkages.double_four_bar(), se3.exp([0, tilt, 0, 0, 0, 0])
    model = flat.changed(gravity=H[:3, :3] @ flat.gravity)
    for name in "crank1", "crank2", "crank3":
        model = model.with_link(name, origin=H @ flat.links[name].origin)
    for miss in 0, 1e-8, -1e-7, 1e-6, -1e-5, 3e-5, 1e-4:
        t = [0, 0.7143555293 + miss, 2]
        run = rb.simulate(model, PARALLEL * np.pi / 2, -PARALLEL, t, dt=dt)
        close(run.q[-1], PARALLEL * (np.pi / 2 - 6.3410333613), 1e-7)


def test_four_parallelograms_swing_as_one_pendulum():
    uniform = linkages.double_four_bar().links["crank1"].inertia
    rod = partial(rb.Link, joint=joints.revolute([0, -1, 0]), inertia=uniform)
    links, ends = [rod("crank0")], "crank0"
    for i in range(1, 5):
        links += [
            rod(f"coupler{i}", ends, origin=[1, 0, 0]),
            rod(f"crank{i}", origin=[i, 0, 0]),
            *(rb.Link(f"{k}{i} tip", f"{k}{i}", origin=[1, 0, 0]) for k in ("crank", "coupler")),
        ]
        ends = f"coupler{i}"
    model, t = rb.Model(links), np.linspace(0, 4, 9)
    for i in range(1, 5):
        model = rb.close_loop(model, f"crank{i} tip", f"coupler{i} tip")
    G = np.array([("crank" in name) - (name == "coupler1") for name in model.joint_names])
    pendulum = rb.models.pendulum(length=(5 / 3 + 4) / (5 / 2 + 4))
    expected = rb.simulate(pendulum, [np.pi], [1], t).q - np.pi / 2
    close(rb.simulate(model, G * np.pi / 2, G, t).q, expected * G, 1e-7)


def test_a_slanted_double_four_bar_passes_its_singular_pose():
    flat, H = linkages.double_four_bar(), random_pose(np.random.default_rng(0))
    model = flat.changed(gravity=H[:3, :3] @ flat.gravity)
    for name in "crank1", "crank2", "crank3":
        model = model.with_link(name, origin=H @ flat.links[name].origin)
    for miss, dt in (0, None), (1e-6, None), (0, 1e-3), (-1e-5, 1e-3):
        t = [0, 0.7143555293 + miss, 2]
        run = rb.simulate(model, PARALLEL * np.pi / 2, -PARALLEL, t, dt=dt)
        close(run.q[-1], PARALLEL * (np.pi / 2 - 6.3410333613), 1e-7)


def test_a_start_in_the_singular_pose():
    model = linkages.double_four_bar()
    run = rb.simulate(model, np.zeros(5), -PARALLEL, [0, 1, 3])
    close(energies(model, run), 1.5, 1e-7)
    close(run.q, np.outer(run.q[:, 0], PARALLEL), 1e-8)


@pytest.mark.parametrize("rate", [0, 1, 50])
def test_beside_the_singular_pose_the_acceleration_is_right_and_in_it_refused(rate):
    model = linkages.double_four_bar()
    for forward in partial(rb.forward_dynamics, model), rb.compile(rb.forward_dynamics, model):
        for angle in 1e-4, 1e-2:
            qdd = forward(PARALLEL * angle, PARALLEL * rate, np.zeros(5))
            close(qdd, PARALLEL * -3.5 * 9.81 / 3 * np.cos(angle), 1e-6)
        for angle in 0, 1e-7, np.pi:
            with pytest.raises(rb.SingularError, match="singular pose"):
                forward(PARALLEL * angle, PARALLEL * rate, np.zeros(5))


def test_a_crossed_parallelogram_stays_crossed():
    model = linkages.four_bar(0.5, 1, 0.5, 1)
    run = rb.simulate(model, *cranked(model, [1.5, -2.5, -4.6], "crank", 6), np.linspace(0, 5, 21))
    assert np.ptp(run.q[:, 0]) > 4 * np.pi
    close(run.qd[:, 2], -run.qd[:, 0], 1e-6)
    close(np.ptp(energies(model, run)), 0, 1e-7)


@pytest.mark.parametrize("dt", [None, 2e-3])
def test_bennetts_linkage_moves_by_its_law(dt):
    model = linkages.bennett(0.5, (0.6, 1.1))
    q, qd = cranked(model, [1, -3, -1], "link1", 9)
    run = rb.simulate(model, q, qd, np.linspace(0, 3, 13), dt=dt)
    assert rb.mobility(model, q) == 1 and np.ptp(run.q[:, 0]) > 2 * np.pi
    ratio = np.sin((1.1 + 0.6) / 2) / np.sin((1.1 - 0.6) / 2)
    close(np.tan(run.q[:, 0] / 2) * np.tan(run.q[:, 1] / 2), ratio, 1e-7)
    close(np.ptp(energies(model, run)), 0, 1e-6)


@seeded
def test_a_planar_linkage_in_a_slanted_plane(seed):
    flat, H = linkages.four_bar(), random_pose(np.random.default_rng(seed))
    model = flat.changed(gravity=H[:3, :3] @ [0, 3, -9.81])
    for name in "crank", "anchor":
        model = model.with_link(name, origin=H @ flat.links[name].origin)
    q, qd = cranked(model, [1, -0.5, -2], "crank", 3)
    ours, plain = (rb.loop_dynamics(x, q, qd, [1, 0, 0]) for x in (model, flat))
    close(ours.qdd, plain.qdd, 1e-10)
    close(ours.f[0], H[:3, :3] @ plain.f[0], 1e-10)
    if not seed:
        close(rb.simulate(model, q, qd, [0, 2]).q, rb.simulate(flat, q, qd, [0, 2]).q, 1e-7)


@pytest.mark.parametrize("scale", [1e-4, 1e3])
def test_size_does_not_matter(scale):
    unit, model = (linkages.four_bar(*np.array([0.4, 1.1, 0.8, 1]) * k) for k in (1, scale))
    model = model.changed(gravity=model.gravity * scale)
    runs = [rb.simulate(x, *cranked(x, [1, -0.5, -2], "crank", 3), [0, 1]).q for x in (unit, model)]
    close(*runs, 1e-8)


def test_links_without_mass_that_only_the_loop_holds():
    model = linkages.slider_crank(0.3, 0.9, 2).with_link("rod", inertia=np.zeros((6, 6)))
    q = rb.assemble(model, [np.pi / 2, -2, 1], "crank")
    close(rb.forward_dynamics(model, q, [0, 0, 0], [1, 0, 0])[0], 1 / (0.3**3 / 3 + 2 * 0.3**2))


def test_a_second_hinge_on_a_door_changes_nothing():
    rng = np.random.default_rng(0)
    H, top = random_pose(rng), se3.translation([0.1, 0.2, 0.3])
    door = rb.Link("door", None, joints.revolute([1, 2, 3]), H, random_inertia(rng))
    tree = rb.Model([door, rb.Link("top", "door", origin=top), rb.Link("post", origin=H @ top)])
    model = rb.close_loop(tree, "top", "post")
    assert rb.mobility(model, [1]) == rb.mobility(tree, [1]) == 1
    close(rb.forward_dynamics(model, 1, 2, 3), rb.forward_dynamics(tree, 1, 2, 3))
    close(rb.simulate(model, 1, 2, [0, 1]).q, rb.simulate(tree, 1, 2, [0, 1]).q, 1e-8)


def test_a_controller_and_damping_act():
    model = linkages.four_bar().with_link("coupler", damping=0.1).changed(gravity=[0, 0, 0])
    start = cranked(model, [1, -0.5, -2], "crank", 0)
    run = rb.simulate(model, *start, [0, 3], lambda t, q, qd: [20 * (2 - q[0]) - 3 * qd[0], 0, 0])
    close(run.q[-1], rb.assemble(model, [2, -1.5, -2], "crank"), 1e-4)


@pytest.mark.parametrize("motors", ["crank", ["rocker"], ["crank", "coupler"]])
def test_inverse_dynamics_undoes_forward_dynamics(motors):
    model, W_ext = linkages.four_bar(), {"coupler": [1, 2, 3, 4, 5, 6]}
    q, qd = cranked(model, [1, -0.5, -2], "crank", 3)
    qdd = rb.assemble_acceleration(model, q, qd, [2, 0, 0], "crank")
    found = rb.loop_inverse_dynamics(model, q, qd, qdd, motors, W_ext)
    forward = rb.loop_dynamics(model, q, qd, found.tau, W_ext)
    close(forward.qdd, qdd, 1e-10)
    close(forward.f, found.f, 1e-10)
    driven = np.array([name in motors for name in model.joint_names])
    close(found.tau, found.tau @ qd * qd * driven / (qd**2 @ driven))  # the least for this power


def test_inverse_dynamics_names_what_cannot_be_done():
    model = linkages.slider_crank()
    with pytest.raises(rb.SingularError, match="dead point"):
        rb.loop_inverse_dynamics(model, [0, 0, 1.2], [0, 0, 0], [0, 0, 0], "piston")
    with pytest.raises(ValueError, match="qdd opens"):
        rb.loop_inverse_dynamics(model, [0, 0, 1.2], [0, 0, 0], [1, 0, 0], "crank")
    with pytest.raises(rb.SingularError, match="dead point"):
        rb.assemble_velocity(model, [0, 0, 1.2], [0, 0, 1], "piston")


def test_assembly_finds_the_mode_that_is_guessed():
    model = linkages.four_bar()
    for sign in 1, -1:
        q = rb.assemble(model, [1, -0.7 + 0.6 * sign, -1.5 * sign], hold="crank")
        assert q[0] == 1 and np.sign(rb.forward_kinematics(model, q)["rocker"][2, 3]) == sign
        close(rb.loop_gap(model, q), 0)
    close(rb.loop_gap(model, rb.assemble(model)), 0)  # the stretched chain is a dead end


@seeded
def test_assembly_from_anywhere(seed):
    model, _, _, rng = spatial_loop(seed, "weld")
    H = rb.forward_kinematics(model, rb.assemble(model, model.random_q(rng)))
    close(H["a"], H["b"], 1e-10)


def test_assembly_of_arms_with_no_joint_to_spare():
    rng = np.random.default_rng(1)
    for _ in range(20):
        links = [rb.Link("0")]
        for i in range(6):
            hinge, H = joints.revolute(rng.normal(size=3)), random_pose(rng)
            links.append(rb.Link(f"{i + 1}", f"{i}", hinge, H, random_inertia(rng)))
        model = joined(rb.Model(links), rng.normal(size=6) * 2, "6", "0", "weld", rng)
        close(rb.loop_gap(model, rb.assemble(model, rng.normal(size=6) * 2)), 0, 1e-10)


def test_a_loop_that_cannot_close_says_so():
    model = linkages.four_bar(ground=2.5)
    for call in rb.assemble, lambda model: rb.simulate(model, [0, 0, 0], [0, 0, 0], [0, 1]):
        with pytest.raises(rb.ModelError, match="cannot close.*'anchor' and 'tip' gapes by 0.2 m"):
            call(model)


def test_a_state_that_opens_the_loop_is_refused_and_a_rounded_one_mended():
    model = linkages.bennett()
    q, qd = cranked(model, [1, -3, -1], "link1", 3)
    for call in rb.forward_dynamics, lambda *given: rb.simulate(*given[:3], [0, 0.2]).qd[-1]:
        with pytest.raises(ValueError, match="leaves a loop open"):
            call(model, q + [0, 0.1, 0], qd, [0, 0, 0])
        with pytest.raises(ValueError, match="qd opens a loop"):
            call(model, q, [1, 0, 0], [0, 0, 0])
        close(call(model, q.round(4), qd.round(4), [0, 0, 0]), call(model, q, qd, [0, 0, 0]), 0.01)


# These know of loops, or give what is the same with a loop as without, such as a pose or an energy.
TAKE_LOOPS = {
    *("assemble", "assemble_acceleration", "assemble_velocity", "close_loop", "mobility"),
    *("loop_constraint", "loop_dynamics", "loop_gap", "loop_inverse_dynamics"),
    *("forward_dynamics", "simulate", "compile", "count_operations"),
    *("forward_kinematics", "jacobian", "jacobian_rate", "task_jacobian"),
    *("center_of_mass", "momentum", "kinetic_energy", "potential_energy", "total_energy"),
    *("total_mass", "inertial_parameters", "load_recording"),
}


def test_every_other_public_function_refuses_a_loop():
    model, t = pickle.loads(pickle.dumps(linkages.four_bar())), np.linspace(0, 5, 500)
    q, still = cranked(model, [1, -0.5, -2], "crank", 0)
    known = {"model": model, "q": q, "t": t, "link": "coupler", "prescribed": still > 0}
    known |= {"mine": rb.inverse_dynamics, "motion": [np.tile(x, (500, 1)) for x in (q, q, q)]}
    floating, *state, _ = spatial_loop(0, "pin")
    special = {
        "identify": [model, t, *known["motion"][:2]],
        "floating_inverse_dynamics": [floating, *state, np.zeros(floating.nv - 6)],
    }
    public = {name: getattr(rb, name) for name in dir(rb) if name not in TAKE_LOOPS}
    public |= {"pose_robot": rb.view.pose_robot, "step_through": rb.view.step_through}
    ignored = []
    for name, function in public.items():
        wanted = inspect.signature(function).parameters if inspect.isfunction(function) else {}
        if "model" in wanted:
            given = [known.get(k, still) for k, p in wanted.items() if p.default is p.empty]
            try:
                function(*special.get(name, given))
                ignored.append(name)
            except rb.ModelError as error:
                assert "loop" in str(error), name
    assert ignored == []
    with pytest.raises(rb.ModelError, match="loop"):
        rb.simulate(model, q, still, [0, 1], prescribed={"crank": lambda t: (1, 0, 0)})


@pytest.mark.parametrize(
    "given, message",
    [
        (("tip", "nose"), "no link 'nose'"),
        (("tip", "rocker"), "no joint lies between"),
        (("tip", "base", "hinge"), "needs an axis"),
        (("tip", "base", "glue"), "kind must be"),
    ],
)
def test_bad_cuts_are_named(given, message):
    with pytest.raises(ValueError, match=message):
        rb.close_loop(linkages.four_bar().tree, *given)


def test_loop_dynamics_compiles():
    model = linkages.bennett()
    q, qd = cranked(model, [1, -3, -1], "link1", 3)
    fast, plain = rb.compile(rb.loop_dynamics, model), rb.loop_dynamics(model, q, qd, [1, 2, 3])
    close(fast(q, qd, [1, 2, 3]).f, plain.f, 1e-9)
    inverse = rb.compile(rb.loop_inverse_dynamics, model, motors="link1")
    close(inverse(q, qd, plain.qdd).tau, [qd @ [1, 2, 3] / qd[0], 0, 0], 1e-9)
    with pytest.raises(ValueError, match="opens a loop"):
        fast(q + 0.1, qd, [1, 2, 3])
