"""One step of an algorithm in 3D: the body in hand, its frame, and its arrows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rbdlab import inertia, se3
from rbdlab.learn.compare import Row
from rbdlab.learn.steps import Arrow, Setting, Step
from rbdlab.tree.model import GROUND
from rbdlab.view.drawing import Floats
from rbdlab.view.scene import Scene

# For each kind of arrow: the colours and the letters of its angular and its linear part.
LOOKS = {
    "twist": ("angular_velocity", "velocity", r"\omega", "v"),
    "acceleration": ("acceleration", "acceleration", r"\dot\omega", r"\dot v"),
    "wrench": ("torque", "force", r"\text{torque}", r"\text{force}"),
    "motor": ("torque", "force", r"\text{torque}", r"\text{force}"),
    "constraint": ("constraint", "constraint", r"\text{torque}", r"\text{force}"),
    "gravity": ("gravity", "gravity", r"\text{torque}", r"\text{force}"),
    "external": ("ink", "ink", r"\text{torque}", r"\text{force}"),
}
LIT = "#f2d16b"  # paler than any arrow
MOST_LABELS = 9  # bodies, beyond which a label on each would hide the robot


class Picture:
    """Draws the steps of one model in one pose."""

    def __init__(self, at: Setting) -> None:
        self.at = at
        shapes = (shape for link in at.model.links.values() for shape in link.shapes)
        self.meshes = any(shape.kind == "mesh" for shape in shapes)
        whole = Scene()
        links = whole.robot(at.model, at.q)
        whole.points([H[:3, 3] for H in links.values()])
        reach = np.concatenate([points.reshape(-1, 3) for points in whole._reach])
        self.low = min(float(reach[:, 2].min()), 0.0)
        self.center = (reach.min(0) + reach.max(0)) / 2
        self.radius = float(np.linalg.norm(reach - self.center, axis=1).max()) or 0.5
        x, y = (reach - reach.mean(0))[:, :2].T
        longest = np.degrees(np.arctan2(2 * x @ y, x @ x - y @ y)) / 2  # in the ground plan
        self.azimuth = float((longest + 45) % 180 - 45 - 66)  # from the side, but not square on

    def draw(
        self, scene: Scene, step: Step, done: Iterable[int], yours: Row | None, close: bool
    ) -> None:
        """`done` are the bodies that this pass has visited. `close` zooms in on the body."""
        at, i = self.at, step.body
        close = close and i is not None
        size = self.radius * (0.35 if close else 1)
        j = GROUND if i is None else step.others[0] if step.quantity == "M" else i
        here = at.H_s[j]
        center = here[:3, 3] if close else self.center
        scene.camera(1.12 * size, center, azimuth=self.azimuth, grid=self.low)
        self._robot(scene, step, done)
        name = "s" if j == GROUND else str(j)
        scene.frame(here, name, "grey", size=0.27 * size, letters=i is not None)
        if step.stage == "given" and len(at.model.bodies) <= MOST_LABELS:
            for k, body in enumerate(at.model.bodies):
                scene.label(inertia.to_com(body.I)[1], f"body {k}", pose=at.H_s[k])
        if step.kind == "joint":
            for S in at.model.bodies[j].joint.S.T:
                point, direction, _ = se3.screw_axis(S)
                ends = point - 0.7 * size * direction, point + 0.7 * size * direction
                scene.segment(*ends, dashed=True, width=0.6, pose=here)
        if step.quantity == "I_C":
            mass, com, _ = inertia.to_com(step.value)
            scene.inertia(step.value, here, opacity=0.18)
            scene.label(com, f"{mass:.3g} kg", pose=here)
        if step.quantity == "I_A":
            self._apparent_mass(scene, step.value[3:, 3:], here, size)
        arrows = list(step.arrows)
        if yours and step.kind != "joint" and arrows and abs(yours.yours).max() < 1e20:
            differs = np.repeat(yours.off.reshape(2, 3).any(axis=1), 3)
            arrows.append(replace(arrows[0], value=yours.yours * differs, symbol="yours"))
        if arrows:
            self._arrows(scene, step, arrows, size, center)

    def _robot(self, scene: Scene, step: Step, done: Iterable[int]) -> None:
        model, i = self.at.model, step.body
        lit = [] if i is None else [i]
        if i is not None and (step.kind == "inertia" or step.quantity == "M"):
            lit += self.at.subtree(i)
        plain = {GROUND, *done, *step.others, *lit}
        carrier = {link: body for link, (body, _) in model.frames.items()}
        scene.robot(
            model,
            self.at.q,
            "body" if self.meshes else None,  # a maker's black or white is lost in one theme
            highlight={link: LIT for link, body in carrier.items() if body in lit},
            fade=[link for link, body in carrier.items() if i is not None and body not in plain],
            opacity=0.35 if self.meshes else 0.55,  # arrows must show through a mesh's many walls
        )

    def _apparent_mass(self, scene: Scene, mass: Floats, pose: Floats, size: float) -> None:
        """An ellipsoid whose semi-axes are the masses felt in pushing the body without turning."""
        masses, axes = np.linalg.eigh(mass)
        if masses[-1] > 0:
            H = pose.copy()
            H[:3, :3] = pose[:3, :3] @ axes * np.linalg.det(axes)
            radii = 0.35 * size * masses / masses[-1]
            scene.ellipsoid(radii, H)
            span = " to ".join(dict.fromkeys(f"{mass:z.3g}" for mass in masses[[0, -1]]))
            scene.label(pose[:3, 3] - [0, 0, 1.2 * radii[-1]], f"feels like {span} kg")

    def _arrows(
        self, scene: Scene, step: Step, arrows: list[Arrow], size: float, center: Floats
    ) -> None:
        halves = np.array([arrow.value.reshape(2, 3) for arrow in arrows])
        lengths = np.linalg.norm(halves, axis=2)
        scales = 0.6 * size * self._scales(arrows[0].kind, lengths)
        named = lengths[:, 1] * scales[1] > 0.03 * size  # an aside has one label: linear if drawn
        for half, scale in enumerate(scales):
            shown = np.flatnonzero(scale * lengths[:, half] > 0.03 * size).tolist()
            for k in shown:  # no arrow leaves the picture at the top or the bottom
                rise = scale * arrows[k].pose[2, :3] @ halves[k, half]
                room = max(size - np.sign(rise) * (arrows[k].pose[2, 3] - center[2]), 0.3 * size)
                scale *= room / max(abs(rise), room)
            for k in shown:
                arrow, mine = arrows[k], arrows[k].symbol == "yours"
                aside = k > 0 and arrow.kind == arrows[0].kind and step.body is not None
                scene.arrow(
                    [0, 0, 0],
                    halves[k, half],
                    _label(step, arrow, k, half) if mine or not aside or half == named[k] else "",
                    "wrong" if mine else LOOKS[arrow.kind][half],
                    scale=scale,
                    angular=half == 0,
                    width=0.6 if aside else 1,
                    opacity=0.6 if aside and not mine else 1,
                    pose=arrow.pose,
                )

    def _scales(self, kind: str, lengths: Floats) -> Floats:
        """One scale for the angular parts and one for the linear, so that both can be seen.

        A lever in proportion to the robot tells which of the two is the lesser, or negligible.
        """
        lever = self.radius if kind in ("twist", "acceleration") else 2.5 / self.radius
        longest = lengths.max(axis=0)
        share = longest * [lever, 1] / max(longest[0] * lever, longest[1], 1e-6)
        return np.where(share > 0.01, 0.6 + 0.4 * share, 0) / np.maximum(longest, 1e-300)


def _label(step: Step, arrow: Arrow, k: int, half: int) -> str:
    """The words for one half of the step's k-th arrow."""
    letter = LOOKS[arrow.kind][2 + half]
    if step.stage == "result":
        return f"${arrow.symbol}$" if len(step.arrows) <= MOST_LABELS else ""
    if arrow.symbol == "yours":
        return f"your ${letter}$"
    if arrow.kind in ("motor", "constraint"):
        return rf"${arrow.symbol}\ {letter}$"
    return f"${letter}$ of ${arrow.symbol}$" if k == 0 else f"${arrow.symbol}$"
