"""Repeats a program in machine code: a state steps on towards goals, and is stored at each."""

import ctypes

import numpy as np

from rbdlab.compiled.kernel import Kernel, routine, words
from rbdlab.compiled.text import fields, loop, unless

ARRIVED, PAUSED, FAILED = range(3)
_WORK_PER_RUN = 2**28  # operations, some hundredths of a second: Ctrl-C is heard between runs


def text() -> str:
    """`main(job, until)`, with the words that `Loop` lays out."""

    def copy(name: str, to: str, source: str, count: str) -> str:
        return f"""
            %{name}.bytes = shl i64 {count}, 3
            call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 %{name}.bytes, i1 false)
        """

    turn = f"""
        %k = load i64, ptr %stored.at
        {unless("icmp slt i64 %k, %n_goals", "arrived")}
        %goal.at = getelementptr double, ptr %goals, i64 %k
        %goal = load double, ptr %goal.at
        %sooner = fcmp olt double %goal, %before
        %target = select i1 %sooner, double %goal, double %until
        store double %target, ptr %state
        %position = load double, ptr %position.at
        %distance = fsub double %target, %position
        {unless("fcmp ogt double %distance, %slack", "there")}
        call void %kernel(ptr %table, ptr %state, ptr %outputs, ptr %scratch)
        %flag = load double, ptr %outputs
        {unless("fcmp oeq double %flag, 0.0", "failed")}
        {copy("update", "%position.at", "%new", "%n_new")}
        br label %turn.step
    there:
        br i1 %sooner, label %keep, label %arrived
    keep:
        %offset = mul i64 %k, %n_state
        %row = getelementptr double, ptr %rows, i64 %offset
        {copy("keep", "%row", "%state", "%n_state")}
        %next = add i64 %k, 1
        store i64 %next, ptr %stored.at
    """
    return f"""
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    define i64 @main(ptr %job, double %until) nounwind {{
        {fields("%job", stored="i64", kernel="ptr", table="ptr", state="ptr", outputs="ptr",
                scratch="ptr", goals="ptr", rows="ptr", n_state="i64", n_new="i64",
                n_goals="i64", turns="i64", slack="double")}
        %before = fsub double %until, %slack
        %position.at = getelementptr double, ptr %state, i64 1
        %new = getelementptr double, ptr %outputs, i64 1
        {loop("turn", "%turns", turn)}
        ret i64 {PAUSED}
    arrived:
        ret i64 {ARRIVED}
    failed:
        ret i64 {FAILED}
    }}"""  # fmt: skip


class Loop:
    """`state[0]` is where to go and `state[1]` where it is; within `slack` counts as there.

    `kernel` takes one state. It returns a flag that it has failed, then new values for `state[1:]`.
    """

    def __init__(self, kernel: Kernel, state: np.ndarray, goals: np.ndarray, slack: float) -> None:
        self._kernel, step = kernel, kernel.program
        if step.n_inputs != len(state) or not 1 < len(step.outputs) <= len(state):
            raise ValueError("the step does not fit the state")
        self.state, self.goals = np.array(state, dtype=float), np.array(goals, dtype=float)
        self.rows = np.empty((len(goals), len(state)))
        self._work = np.empty(len(step.outputs)), np.zeros(self._kernel.scratch)
        self._job = words(
            0,
            *self._kernel.addresses,
            *(array.ctypes.data for array in (self.state, *self._work, self.goals, self.rows)),
            *(len(state), len(step.outputs) - 1, len(goals), 1 + _WORK_PER_RUN // step.cost),
            int(np.float64(slack).view(np.int64)),
        )
        self._address = ctypes.c_void_p(self._job.ctypes.data)
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_double)
        self._run = signature(routine(text).address)

    def run(self, until: float) -> int:
        """Go on to `until`, storing a row at each goal before it. May pause on the way."""
        return self._run(self._address, until)
