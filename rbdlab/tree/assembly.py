"""States that a model's loops allow, from rough guesses. For floats only."""

from collections.abc import Iterable, Sequence

import numpy as np

from rbdlab.errors import ModelError, SingularError
from rbdlab.multipliers import CLOSED, NEARLY, independent, nearest, violated
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.cuts import as_system, loop_constraint, loop_gap, size, tree_state
from rbdlab.tree.model import Model

Joints = str | Sequence[str]

STALL = 0.004  # a further guess is dropped once a step narrows its gap by less than this fraction


def assemble(model: Model, q: ArrayLike = None, hold: Joints = ()) -> Array:
    """Coordinates near the guess `q` at which every loop is closed.

    The joints named in `hold` keep their values. A loop that cannot close raises `ModelError`.

    >>> from rbdlab import linkages
    >>> assemble(linkages.four_bar(1, 2, 1, 2), [1, -0.8, -2], hold="crank").round(4)
    array([ 1.    , -1.    , -2.1416])
    """
    (q,) = tree_state(model, model.neutral() if q is None else q)
    system, free, rng = as_system(model), ~joint_mask(model, hold), np.random.default_rng(0)
    best, least = nearest(system, q, 0, free)
    # A guess may sit in a dead end, and the more joints are free, the more of those there are.
    for spread in 0.1, 0.3, 0.5, 1, 1, *[2] * min(6 * int(free.sum()) - 10, 30):
        if least <= CLOSED * system.size:
            return best
        guess = system.moved(q, rng.normal(size=model.nv) * spread * free)
        found, gap = nearest(system, guess, 0, free, stall=STALL)
        if gap < least:
            best, least = nearest(system, found, 0, free)
    if least <= CLOSED * system.size:
        return best
    held = f" with {hold!r} held" if len(hold) else ""
    raise ModelError(
        f"a loop cannot close{held}: at best, {_widest(model, best)}."
        " Check the links' lengths and the joints' axes."
    )


def assemble_velocity(model: Model, q: ArrayLike, qd: ArrayLike, hold: Joints = ()) -> Array:
    """The joint rates nearest to `qd` that keep the loops closed. Those in `hold` are kept.

    >>> from rbdlab import linkages
    >>> assemble_velocity(linkages.four_bar(1, 2, 1, 2), [1, -1, 1 - np.pi], [2, 0, 0], "crank")
    array([ 2., -2.,  2.])
    """
    q, qd = tree_state(model, q, qd=qd)
    c = loop_constraint(model, allowed(model, q, 0 * qd)[0], qd)
    return _complete(model, c.A, qd, c.rate, hold, "rates")


def assemble_acceleration(
    model: Model, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike, hold: Joints = ()
) -> Array:
    """The accelerations nearest to `qdd` that keep the loops closed. Those in `hold` are kept."""
    q, qd, qdd = tree_state(model, q, qd=qd, qdd=qdd)
    c = loop_constraint(model, *allowed(model, q, qd))
    return _complete(model, c.A, qdd, c.A @ qdd + c.bias, hold, "accelerations")


def mobility(model: Model, q: ArrayLike) -> int:
    """The degrees of freedom that the loops leave, as assembled near `q`.

    >>> from rbdlab import linkages
    >>> mobility(linkages.four_bar(), [1, -1, -2])
    1
    """
    return model.nv - independent(as_system(model), assemble(model, q), 0)


def allowed(model: Model, q: Array, qd: Array) -> tuple[Array, Array]:
    """The state without its rounding errors. One that really opens a loop is refused."""
    c = loop_constraint(model, q, qd)
    gap = np.linalg.norm(c.g)
    if gap > NEARLY * size(model):
        closed = assemble(model, q).round(4).tolist()  # or else it says that none is
        raise ValueError(
            f"q leaves a loop open: {_widest(model, q)}. rb.assemble(model, q) closes it, at"
            f" q = {closed}."
        )
    if gap > CLOSED * size(model):
        q = assemble(model, q)
        c = loop_constraint(model, q, qd)
    if violated(c.A, qd, c.rate):
        raise ValueError(
            f"qd opens a loop, at {np.linalg.norm(c.rate):.3g} m/s."
            " rb.assemble_velocity(model, q, qd) finds rates that keep it closed."
        )
    return q, _complete(model, c.A, qd, c.rate, (), "rates")


def joint_mask(model: Model, joints: Joints) -> Array:
    """Which entries of qd belong to the joints with these names."""
    mask = np.zeros(model.nv, dtype=bool)
    if isinstance(joints, str) or not isinstance(joints, Iterable):
        joints = [joints]
    for name in joints:
        mask[model.joint(name).v] = True
    return mask


def _complete(model: Model, A: Array, x: Array, error: Array, hold: Joints, what: str) -> Array:
    """`x` with the least change, outside `hold`, for which A makes up for `error`."""
    free = ~joint_mask(model, hold)
    change = np.zeros(model.nv)
    if abs(A).max(initial=0) > 1e-13:  # or else all of A is rounding noise
        change = -np.linalg.lstsq(A * free, error, rcond=1e-7)[0] * free
    if violated(A, abs(x) + abs(change), error + A @ change, 1e-6):
        raise SingularError(
            f"no {what} of the other joints keep the loops closed with those of {hold!r} as given:"
            " too many joints are held, or the mechanism is at a dead point."
        )
    return x + change


def _widest(model: Model, q: Array) -> str:
    gaps = loop_gap(model, q)
    cut = model.loops[gaps.argmax()]
    return f"the {cut.kind} between {cut.link_a!r} and {cut.link_b!r} gapes by {gaps.max():.3g} m"
