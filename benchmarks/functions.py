"""Every public function of a model: plain, as one compiled call and in a batch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pinocchio as pin
from peers import SWAP

import rbdlab as rb
from benchmarks.calls import Call, Peer, calls
from benchmarks.robots import Robot, robot
from benchmarks.timing import best, duration, once, ratio, side_by_side, table
from rbdlab import se3

STATES = 1000
HEADER = ["Function", "Plain", "`compile`", "One call", "In a batch", "Pinocchio"]
HEADER += ["Ratio, one call", "Ratio, batch"]


def timed(
    plain: Callable[..., Any],
    compiled: Callable[..., Any],
    compiling: float,
    state: Sequence[Any],
    batch: Sequence[Any],
    peers: Sequence[Peer],
) -> list[str]:
    one, many, *theirs = side_by_side((compiled, *state), (compiled, *batch), *peers)
    peer, each = min(theirs, default=None), many / STATES
    times = best(plain, *state), compiling, one, each, peer
    return [*map(duration, times), ratio(peer, one), ratio(peer, each)]


def row(name: str, call: Call, robot: Robot) -> list[str]:
    state, batch = robot.state(call.inputs), robot.batch(STATES, call.inputs)
    plain = partial(call.function, robot.model, **call.fixed)
    compiling, compiled = once(rb.compile, call.function, robot.model, threads=1, **call.fixed)
    call.require_agreement(compiled(*state))
    return [name, *timed(plain, compiled, compiling, state, batch, call.peers)]


def others() -> Iterator[list[str]]:
    V, loop = np.array([0.1, -0.7, 0.3, 1, 2, 3]), rb.linkages.four_bar()
    H, motion = se3.exp(V), pin.Motion(V[SWAP])
    pose, q, still = pin.SE3(H), rb.assemble(loop), np.zeros(loop.nv)
    legged = robot("Go2")
    cases = {
        "se3.exp": (se3.exp, {"V": V}, (pin.exp6, motion)),
        "se3.log": (se3.log, {"H": H}, (pin.log6, pose)),
        "se3.Ad": (se3.Ad, {"H": H}, (pose.toActionMatrix,)),
        "loop_dynamics, four-bar": (
            partial(rb.loop_dynamics, loop),
            {"q": q, "qd": still, "tau": still},
        ),
        "floating_inverse_dynamics, Go2": (
            partial(rb.floating_inverse_dynamics, legged.model),
            dict(zip(("q", "qd"), legged.state(2), strict=True), qdd_joints=np.ones(12)),
        ),
    }
    for name, (function, arguments, *peers) in cases.items():
        shapes, state = {key: x.shape for key, x in arguments.items()}, list(arguments.values())
        compiling, compiled = once(rb.compile, function, shapes=shapes, threads=1)
        batch = [np.repeat([x], STATES, axis=0) for x in state]
        yield [name, *timed(function, compiled, compiling, state, batch, peers)]


def main() -> None:
    for name in "xArm 7", "G1":
        table(
            f"Every function, on {robot(name).label}",
            HEADER,
            (row(*item, robot(name)) for item in calls(robot(name)).items()),
            f"Times per state, in batches of {STATES:,}; both ratios are to one call of Pinocchio. "
            "*Pinocchio has no such function, so its terms are combined with NumPy and LAPACK."
            if name == "xArm 7"
            else "",
        )
    table("Other functions", HEADER, others())
