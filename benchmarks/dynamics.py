"""Compiled RNEA, ABA and CRBA beside Pinocchio, and the plain ones beside Modern Robotics."""

from collections.abc import Iterator

import modern_robotics as mr
import numpy as np
import pinocchio as pin

import rbdlab as rb
from benchmarks.calls import calls
from benchmarks.robots import ROBOTS, for_modern_robotics, robot
from benchmarks.timing import duration, once, ratio, side_by_side, table

STATES = 10_000
IN_PARALLEL = {"inverse_dynamics": pin.rneaInParallel, "forward_dynamics": pin.abaInParallel}
NAMES = (*IN_PARALLEL, "mass_matrix")


def versus(ours: float, theirs: float) -> str:
    return f"{duration(ours)}, {ratio(theirs, ours)}"


def compiled(name: str) -> list[str]:
    pair, state, batch = robot(name).pair, robot(name).state(), robot(name).batch(STATES)
    q = np.resize([pair.pin_q(q) for q in batch[0][:100]], (STATES, pair.pin.nq))
    columns = [np.asfortranarray(x) for x in (q.T, *(pair.pin_v(x.T) for x in batch[1:]))]
    pool, result = pin.ModelPool(pair.pin, 1), np.empty_like(columns[1])
    single, batched, compiling = [], [], []
    for function in NAMES:
        call = calls(robot(name))[function]
        seconds, fast = once(rb.compile, call.function, pair.model, threads=1)
        compiling.append(seconds)
        call.require_agreement(fast(*state[: call.inputs]))
        ours, *theirs = side_by_side((fast, *state[: call.inputs]), *call.peers)
        single.append(versus(ours, min(theirs)))
        if function in IN_PARALLEL:
            compiling.append(once(fast, *batch)[0])
            peer = (IN_PARALLEL[function], 1, pool, *columns, result)
            ours, theirs = side_by_side((fast, *batch), peer, budget=0.4)
            expected = pair.our_v(result).T  # a few random poses are all but singular
            assert np.isclose(fast(*batch), expected, 1e-7, 1e-7).mean() > 0.95
            batched.append(versus(ours / STATES, theirs / STATES))
    return [robot(name).label, *single, *batched, duration(max(compiling))]


def plain() -> Iterator[list[str]]:
    for name in "UR5", "Kinova":
        model, (q, qd, x) = robot(name).model, robot(name).state()
        g, F, *chain = for_modern_robotics(model)
        peers = [
            (mr.InverseDynamics, q, qd, x, g, F, *chain),
            (mr.ForwardDynamics, q, qd, x, g, F, *chain),
            (mr.MassMatrix, q, *chain),
        ]
        row = [robot(name).label]
        for function, state, peer in zip(NAMES, ([q, qd, x], [q, qd, x], [q]), peers, strict=True):
            ours = (getattr(rb, function), model, *state)
            np.testing.assert_allclose(ours[0](*ours[1:]), peer[0](*peer[1:]), 1e-7, 1e-9)
            row.append(versus(*side_by_side(ours, peer)))
        yield row


def main() -> None:
    table(
        "Compiled dynamics beside Pinocchio",
        ["Robot (nv)", "RNEA", "ABA", "CRBA", "RNEA, batch", "ABA, batch", "Longest compile"],
        map(compiled, ROBOTS),
        "Our time per state, and how many times as fast that is, on one thread. Single calls "
        "(target 1x on arms, 2x on humanoids) meet the faster of Pinocchio's two conventions. "
        f"Batches of {STATES:,} (target 10x) meet `rneaInParallel` and `abaInParallel`, which "
        "write into an existing array. Compiling (target 1 s) is paid at `compile`, and once more "
        "at the first batch.",
    )
    table(
        "Plain functions beside Modern Robotics",
        ["Robot (nv)", "`inverse_dynamics` (target 3x)", "`forward_dynamics` (10x)"]
        + ["`mass_matrix`"],
        plain(),
    )
