"""Every public function of a model: plain, as one compiled call and in a batch."""

from functools import partial

import rbdlab as rb
from benchmarks.calls import Call, calls
from benchmarks.robots import Robot, robot
from benchmarks.timing import best, duration, once, ratio, side_by_side, table

STATES = 1000


def row(name: str, call: Call, robot: Robot) -> list[str]:
    state, batch = robot.state(call.inputs), robot.batch(STATES, call.inputs)
    plain = partial(call.function, robot.model, **call.fixed)
    compiling, compiled = once(rb.compile, call.function, robot.model, threads=1, **call.fixed)
    call.require_agreement(compiled(*state))
    compiled(*batch)
    one, many, *peers = side_by_side((compiled, *state), (compiled, *batch), *call.peers)
    times = best(plain, *state), compiling, one, many / STATES, min(peers)
    return [name, *map(duration, times), ratio(min(peers), one), ratio(min(peers), many / STATES)]


def main() -> None:
    for name in "xArm 7", "Talos":
        table(
            f"Every function, on {robot(name).label}",
            ["Function", "Plain", "`compile`", "One call", "In a batch", "Pinocchio"]
            + ["Ratio, one call", "Ratio, batch"],
            (row(*item, robot(name)) for item in calls(robot(name)).items()),
            f"Times per state, in batches of {STATES:,}; both ratios are to one call of Pinocchio. "
            "*Pinocchio has no such function, so its terms are combined with NumPy and LAPACK."
            if name == "xArm 7"
            else "",
        )
