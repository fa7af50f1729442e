"""Closed loops beside Pinocchio, the double four-bar, point masses and Lagrange's equations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pinocchio as pin
import sympy

import rbdlab as rb
from benchmarks.robots import robot
from benchmarks.timing import best, duration, once, ratio, table
from rbdlab import bicycle, constraints, lagrange, linkages

BATCH = 10_000
HELD = {
    "UR5": ("pin", ["wrist_3_link"]),
    "Solo 12": ("pin", ["FL_LOWER_LEG", "HR_LOWER_LEG"]),
    "Talos": ("weld", ["arm_left_7_link"]),
}


def beside_pinocchio(name: str) -> list[str]:
    """A robot with some links fastened to the ground, where they happen to be."""
    (kind, links), pair, (q, guess, tau) = HELD[name], robot(name).pair, robot(name).state()
    model, H, cuts = pair.model, rb.forward_kinematics(pair.model, q), []
    contact = pin.ContactType.CONTACT_3D if kind == "pin" else pin.ContactType.CONTACT_6D
    for link in links:
        anchor, frame = rb.Link(f"under {link}", origin=H[link]), pair.pin.frames[pair.frame(link)]
        model = model.changed(links=[*model.links.values(), anchor])
        model = rb.close_loop(model, anchor.name, link, kind)
        ends = frame.parentJoint, frame.placement, 0, pin.SE3(H[link])
        cuts.append(pin.RigidConstraintModel(contact, pair.pin, *ends, pin.LOCAL))
    state = q, rb.assemble_velocity(model, q, guess), tau
    held, data = pin.StdVec_RigidConstraintData(), pair.pin.createData()
    held.extend(cut.createData() for cut in cuts)
    listed = pin.StdVec_RigidConstraintModel()
    listed.extend(cuts)
    pin.initConstraintDynamics(pair.pin, data, listed, held)
    theirs = pair.pin, data, pair.pin_q(q), *map(pair.pin_v, state[1:]), listed, held
    building, fast = once(rb.compile, rb.forward_dynamics, model, threads=1)
    first, qdd = once(fast, *state)
    np.testing.assert_allclose(pair.pin_v(qdd), pin.constraintDynamics(*theirs), 1e-6, 1e-6)
    peer, single = best(pin.constraintDynamics, *theirs), best(fast, *state)
    batch = best(fast, *(np.tile(x, (BATCH, 1)) for x in state)) / BATCH
    times = best(rb.forward_dynamics, model, *state), building + first, peer
    row = [robot(name).label, f"{len(links)} {kind}", *map(duration, times)]
    return [*row, duration(single), ratio(peer, single), duration(batch), ratio(peer, batch)]


def linkage(model: rb.Model, guess: Any) -> list[str]:
    motor = model.joint_names[0]
    q = rb.assemble(model, guess, motor)
    qd = rb.assemble_velocity(model, q, np.ones(model.nv), motor)
    qdd, t = rb.assemble_acceleration(model, q, qd, qd, motor), np.linspace(0, 5, 301)
    times = [
        best(rb.assemble, model, guess, motor),
        best(rb.loop_dynamics, model, q, qd, qdd),
        best(rb.compile(rb.loop_dynamics, model), q, qd, qdd),
        best(rb.loop_inverse_dynamics, model, q, qd, qdd, motor),
        best(rb.compile(rb.loop_inverse_dynamics, model, motors=motor), q, qd, qdd),
        once(rb.simulate, model, q, qd, t)[0],
        best(rb.simulate, model, q, qd, t),
    ]
    return [model.name, *map(duration, times)]


def double_four_bar() -> Iterator[list[str]]:
    model, parallel = linkages.double_four_bar(), np.array([1, -1, 0, 1, 1])
    given = model, parallel * np.pi / 2, -parallel, np.linspace(0, 10, 501), None
    energy, gap = rb.compile(rb.total_energy, model), rb.compile(rb.loop_gap, model)
    for dt in None, 1e-2, 1e-3:
        run = rb.simulate(*given, dt)
        errors = abs(energy(run.q, run.qd) - 35.835).max(), gap(run.q).max()
        time = duration(best(rb.simulate, *given, dt))
        yield [duration(dt) or "adaptive", time, *(f"{x:.0e}" for x in errors)]


def others() -> Iterator[list[str]]:
    t, K = np.linspace(0, 5, 301), sympy.Symbol("K")

    def chain(n: int) -> object:
        xi = np.outer(np.arange(1, n + 1), [0.6, 0, -0.8])
        return constraints.simulate(
            1, lambda xi: (np.diff(xi, axis=0, prepend=0) ** 2).sum(axis=1) - 1, xi, 0 * xi, t
        )

    for n in 1, 3, 30:
        yield [f"Chain of {n} on rods", duration(once(chain, n)[0]), duration(best(chain, n))]
    ridden = bicycle.steered(bicycle.roll_equation(), K * bicycle.theta)
    given = ridden, bicycle.theta, 0.1, 0, t, bicycle.EXAMPLE | {bicycle.U: 4, K: 2}
    times = once(lagrange.simulate, *given)[0], best(lagrange.simulate, *given)
    yield ["Steered bicycle, by Lagrange", *map(duration, times)]


def main() -> None:
    table(
        "Forward dynamics with closed loops",
        ["Robot (nv)", "Cuts", "Plain", "Compiling", "Pinocchio"]
        + ["Compiled, one call", "Ratio", "In a batch", "Ratio"],
        map(beside_pinocchio, HELD),
        "Beside one call of Pinocchio's `constraintDynamics`. Ours also checks that the loops are "
        "closed and the pose regular, and sorts out redundant constraints.",
    )
    table(
        "Linkages",
        ["Linkage", "Assembly", "Forward", "compiled", "Inverse", "compiled"]
        + ["5 s of motion, first call", "Later calls"],
        [
            linkage(linkages.four_bar(), [1, -0.5, -2]),
            linkage(linkages.slider_crank(), [1, -1, 1]),
            linkage(linkages.bennett(), [1, -3, -1]),
        ],
    )
    table(
        "The double four-bar, for 10 s",
        ["Step", "Time", "Energy error (J), target 1e-4", "Widest gap (m), target 1e-8"],
        double_four_bar(),
    )
    table("Five seconds of other motions", ["System", "First call", "Later calls"], others())
