"""Two ways to repeat the same step over time: in machine code where possible, else in Python."""

import contextlib
import dataclasses
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rbdlab.compiled import batch
from rbdlab.compiled.errors import TooLargeError
from rbdlab.compiled.graph import Graph
from rbdlab.compiled.kernel import Kernel
from rbdlab.compiled.loop import ARRIVED, FAILED, PAUSED, Loop
from rbdlab.compiled.machine import host
from rbdlab.compiled.memory import record_if_pure
from rbdlab.compiled.program import Program
from rbdlab.errors import SingularError
from rbdlab.numerics.anynumber import Array
from rbdlab.numerics.steps import GOAL, LARGEST, TIME, Project, Rate, Y

Step = Callable[[Rate, Project, Array, int], Array]


@dataclasses.dataclass(frozen=True)
class System:
    """The functions of one integration. y has `n` entries."""

    rate: Rate
    project: Project
    observe: Rate
    n: int

    def arguments(self, state: Array) -> list[Any]:
        """What `rate` and `observe` take at this state."""
        y, held = state[Y : Y + self.n].copy(), state[Y + self.n :].copy()
        return [state[TIME], y, held][: 3 if len(held) else 2]


class InPython:
    """What `compiled.loop.Loop` does, for functions that cannot be recorded."""

    def __init__(
        self, step: Step, system: System, state: Array, goals: Array, slack: float
    ) -> None:
        self.step, self.system, self.state = step, system, state
        self.goals, self.slack = goals, slack
        self.rows: list[Array] = []

    def run(self, until: float) -> int:
        state = self.state
        while len(self.rows) < len(self.goals):
            goal = self.goals[len(self.rows)]
            sooner = goal < until - self.slack
            state[GOAL] = goal if sooner else until
            if state[GOAL] - state[TIME] > self.slack:
                return self._step()
            if not sooner:
                break
            self.rows.append(self.system.observe(state[GOAL], *self.system.arguments(state)[1:]))
        return ARRIVED

    def _step(self) -> int:
        system, state = self.system, self.state
        held = system.arguments(state)[2:]

        def tried(function: Callable[..., Array], y: Array, *arguments: Any) -> Array:
            """A step that is too long may ask where there is no answer. It is then refused."""
            if y @ y < state[LARGEST] ** 2:
                with contextlib.suppress(SingularError, ArithmeticError):
                    return np.asarray(function(*arguments), dtype=float)
            return np.full(system.n, np.nan)

        with np.errstate(all="ignore"):
            new = self.step(
                lambda t, y: tried(system.rate, y, t, y.copy(), *held),
                lambda y: tried(system.project, y, y),
                state,
                system.n,
            )
        if new[0]:
            return FAILED
        state[TIME : len(new)] = new[1:]
        return PAUSED

    def observed(self) -> Array:
        return np.array(self.rows)


class InMachineCode(Loop):
    def __init__(self, step: Kernel, observe: Kernel, *loop: Any) -> None:
        super().__init__(step, *loop)
        self.observe = observe

    def observed(self) -> Array:
        arguments = [self.goals, self.rows[:, Y:]]
        return batch.run(self.observe, arguments, [(len(self.observe.program.outputs),)])[0]


_Kept = tuple[tuple[Program, ...] | None, dict[Step, tuple[Kernel, Kernel]]]
_kept: WeakKeyDictionary[Any, _Kept] = WeakKeyDictionary()


def stepper(
    step: Step, system: System, state: Array, goals: Array, slack: float, key: Any
) -> InMachineCode | InPython:
    """The fastest way that is right. Recordings and kernels are kept for as long as `key` lives."""
    if key is not None and key not in _kept:
        _kept[key] = _record(system, state), {}
    programs, kernels = (_record(system, state), {}) if key is None else _kept[key]
    if step not in kernels:
        if programs is None or (outline := _outline(step, system.n, len(state))) is None:
            return InPython(step, system, state, goals, slack)
        *callees, observe = programs
        kernels[step] = Kernel(outline.calling(callees), 1), Kernel(observe, host().width)
    return InMachineCode(*kernels[step], state, goals, slack)


def _record(system: System, state: Array) -> tuple[Program, ...] | None:
    """The programs of rate, project and observe; None if they are not just arithmetic."""
    # A memory may hide at the start, where a controller's error is often exactly zero.
    nearby = (x + (abs(x) + 1) * 1e-9 for x in system.arguments(state))
    example = dict(zip(("t", "y", "held"), nearby, strict=False))
    with contextlib.suppress(Exception):  # a true fault shows again in Python
        if (
            (rate := record_if_pure(system.rate, **example))
            and (project := record_if_pure(system.project, y=example["y"]))
            and (observe := record_if_pure(system.observe, **example))
            and len(rate.outputs) == len(project.outputs) == system.n
        ):
            return rate, project, observe
    return None


@lru_cache(maxsize=32)
def _outline(step: Step, n: int, size: int) -> Program | None:
    """The program of one step, around calls of any rate and any projection of this size."""
    graph = Graph()

    def caller() -> Callable[..., Array]:
        blank = Program((), 0, (0,) * n, (), (), (), ())

        def call(*inputs: Any) -> Array:
            first, *others, status = blank.call(graph, inputs)
            return np.array([(status == 0).where(first, np.nan), *others])

        return call

    rate, project = caller(), caller()
    try:
        state = np.array([graph.input() for _ in range(size)])
        new = step(lambda t, y: rate(t, *y, *state[Y + n :]), lambda y: project(*y), state, n)
        return Program.of(graph, new)
    except TooLargeError:
        return None
