"""One scene for any robot: a slider for each joint, with its inertias and gravity torques."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab import inertia, se3, so3
from rbdlab.tree.dynamics import gravity_torque
from rbdlab.tree.inputs import state
from rbdlab.tree.model import Body, Model
from rbdlab.view.controls import Slider, angle, slider, toggle
from rbdlab.view.drawing import Floats
from rbdlab.view.scene import Scene
from rbdlab.view.widget import SceneWidget, interact

MAX_SLIDERS = 200
_CAPTION = (
    "The torques that hold the robot still, as arrows along the joints' axes. An ellipsoid is the"
    " uniform solid with a link's mass and inertia; a pink dot marks an impossible inertia."
)


def pose_robot(
    model: Model,
    q: ArrayLike | None = None,
    joints: Iterable[str] | None = None,
    *,
    inertias: bool = False,
    caption: str = _CAPTION,
    **camera: Any,
) -> SceneWidget:
    """Show `model` at `q`, with sliders named q1, q2, ... for all its joints or the `joints` named.

    A free root is held where `q` puts it. `inertias` ticks that box from the start, and `camera`
    takes the keywords of `interact`.
    """
    start = _within_limits(model) if q is None else state(model, q)[0].astype(float)
    names = model.joint_names if joints is None else [joints] if isinstance(joints, str) else joints
    bodies = [model.joint(name) for name in dict.fromkeys(names)]
    places = [k for body in bodies for k in range(body.v.start, body.v.stop)]
    if len(places) > MAX_SLIDERS:
        raise ValueError(
            f"{len(places)} sliders are past the limit of {MAX_SLIDERS}: choose with joints=[...]"
        )
    labels = [_plain(model.velocity_names[k]) for k in places]
    ranges = [each for body in bodies for each in _ranges(model, body, start[body.q])]
    sliders = {
        f"q{i}": _slider(f"$q_{{{i}}}$ {label}", *numbers)
        for i, (label, numbers) in enumerate(zip(labels, ranges, strict=True), 1)
    }
    units = ["N m" if turns else "N" for turns, *_ in ranges]
    massive = {name: k.inertia for name, k in model.links.items() if k.inertia.any()}
    impossible = {name for name, I in massive.items() if inertia.defect(I)}

    def posed(values: Iterable[float]) -> Floats:
        q, rest = start.copy(), iter(values)
        for body in bodies:
            q[body.q] = _coordinates(body, [next(rest) for _ in range(body.joint.nv)])
        return q

    rng = np.random.default_rng(0)
    samples = [start, *(posed(rng.uniform(r[1], r[2]) for r in ranges) for _ in range(30))]
    peaks = np.abs([gravity_torque(model, q)[places] for q in samples]).max(axis=0)
    most = {unit: peaks[[u == unit for u in units]].max(initial=1e-6) for unit in ("N m", "N")}
    view = _framing(model, samples[:8]) | camera
    reach = view.get("extent", 1.0)

    def draw(scene: Scene, inertias: bool, torques: bool, **values: float) -> None:
        q = posed(values.values())
        H = scene.robot(model, q, opacity=0.3 if inertias else 1)
        for name, I in massive.items() if inertias else ():
            if name in impossible:
                scene.point(se3.apply(H[name], inertia.to_com(I)[1]), "", "wrong")
            else:
                scene.inertia(I, H[name], opacity=0.35)
        tau = gravity_torque(model, q)
        if torques:
            _arrows(scene, bodies, H, tau, 0.7 * reach / most["N m"], 0.5 * reach / most["N"])
        _bars(scene, labels, units, tau[places], max(most.values()))

    boxes = {"inertias": toggle(inertias, "inertias"), "torques": toggle(True, "torques")}
    return interact(caption=caption, **view, **sliders, **boxes)(draw)


def _plain(name: str) -> str:
    """A name from a file, safe from typesetting, and with spaces at which it can wrap."""
    return (name.removesuffix("_joint") or name).replace("_", " ").replace("$", r"\$")


def _within_limits(model: Model) -> Floats:
    q = model.neutral()
    for body in model.joints.values():
        if (limits := model.links[body.name].limits) and body.joint.nq == 1:
            q[body.q] = q[body.q].clip(*limits)
    return q


def _ranges(model: Model, body: Body, q: Floats) -> list[tuple[bool, float, float, float]]:
    """For each degree of freedom: whether it turns, and its lowest, highest and first value."""
    turns = [bool(column[:3].any()) for column in body.joint.S.T]
    if body.joint.nq > body.joint.nv:  # a quaternion is set by its rotation vector
        q = np.array([*so3.log(so3.from_quaternion(q[-4:])), *q[:-4]])
    elif body.joint.kind == "planar":
        q = np.roll(q, 1)
    limits = model.links[body.name].limits if body.joint.nq == 1 else None
    ranges = []
    for turning, x in zip(turns, q.tolist(), strict=True):
        low, high = limits or ((-np.pi, np.pi) if turning else (-0.5, 0.5))
        if turning:  # a wheel's limits may be thousands of turns
            low, high = max(low, x - 2 * np.pi), min(high, x + 2 * np.pi)
        ranges.append((turning, min(low, x), max(high, x), x))
    return ranges


def _coordinates(body: Body, values: list[float]) -> ArrayLike:
    """A joint's q from its sliders, which are in the order of its velocities."""
    if body.joint.nq > body.joint.nv:
        return [*values[3:], *so3.to_quaternion(so3.exp(values[:3]))]
    return np.roll(values, -1) if body.joint.kind == "planar" else values


def _slider(label: str, turns: bool, low: float, high: float, start: float) -> Slider:
    if not turns:
        return slider(low, high if high > low else low + 0.01, start, label, "m")
    low, high, start = (round(math.degrees(x), 9) for x in (low, high, start))
    low, high = min(round(low), math.floor(start)), max(round(high), math.ceil(start))
    return angle(low, max(high, low + 1), start, label)


def _framing(model: Model, poses: list[Floats]) -> dict[str, Any]:
    """A camera between the one for the first pose and the one for all, with the floor below it."""
    scene, fits = Scene(), []
    for q in poses:
        scene.robot(model, q)
        fits.append(np.concatenate([points.reshape(-1, 3) for points in scene._reach]))
    first, whole = fits[0], fits[-1]
    low, high = (first.min(0) + whole.min(0)) / 2, (first.max(0) + whole.max(0)) / 2
    extent = float(np.linalg.norm(high - low)) / 2.3
    return {"center": (low + high) / 2, "extent": extent or 1.0, "grid": min(0, first[:, 2].min())}


def _arrows(
    scene: Scene, bodies: list[Body], H: dict[str, Floats], tau: Floats, turn: float, push: float
) -> None:
    """`turn` and `push` are the metres of arrow for a unit of torque and of force."""
    for body in bodies:
        S, pose = body.joint.S, H[body.name]
        W = S @ tau[body.v]
        if not S[:3].any():
            scene.arrow([0, 0, 0], W[3:], "", "force", scale=push, pose=pose)
        else:
            on_axis = se3.screw_axis(S[:, 0])[0]
            scene.arrow(on_axis, W[:3], "", "torque", scale=turn, angular=True, pose=pose)


def _bars(scene: Scene, labels: list[str], units: list[str], tau: Floats, most: float) -> None:
    if not labels:
        return
    every = next(n for n in (1, 2, 5, 10, 20) if len(labels) <= 12 * n)
    ticks = [str(i) if i % every == 0 else "" for i in range(1, len(labels) + 1)]
    top = max(1.25 * most, abs(tau).max())
    plot = scene.plot("joint", rf"$\tau_g$ ({' or '.join(dict.fromkeys(units))})", ylim=(-top, top))
    plot.bars(ticks, tau, color="torque")
    digits = max(2, 1 - math.floor(math.log10(max(most, 1e-3))))
    for k in sorted(np.argsort(-abs(tau), kind="stable")[:6]):
        scene.readout(rf"$\tau_{{{k + 1}}}$ ({labels[k]})", tau[k], units[k], digits=digits)
