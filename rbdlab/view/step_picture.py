"""One step of an algorithm in 3D: the body in hand, its frame, and its arrows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rbdlab import se3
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


class Picture:
    """Draws the steps of one model in one pose."""

    def __init__(self, at: Setting) -> None:
        self.at = at
        whole = Scene()
        links = whole.robot(at.model, at.q)
        whole.points([H[:3, 3] for H in links.values()])
        reach = np.concatenate([points.reshape(-1, 3) for points in whole._reach])
        self.low = min(float(reach[:, 2].min()), 0.0)
        self.center = (reach.min(0) + reach.max(0)) / 2
        self.radius = float(np.linalg.norm(reach - self.center, axis=1).max()) or 0.5

    def draw(
        self, scene: Scene, step: Step, done: Iterable[int], yours: Floats | None, close: bool
    ) -> None:
        """`done` are the bodies that this pass has visited. `close` zooms in on the body."""
        at, i = self.at, step.body
        close = close and i is not None
        size = self.radius * (0.35 if close else 1)
        j = GROUND if i is None else step.others[0] if step.quantity == "M" else i
        here = at.H_s[j]
        center = here[:3, 3] if close else self.center
        scene.camera(1.12 * size, center, azimuth=-42, grid=self.low)
        self._robot(scene, step, done)
        name = "s" if j == GROUND else str(j)
        scene.frame(here, name, size=0.16 * size, letters=False, opacity=0.7)
        if step.kind == "joint":
            for S in at.model.bodies[j].joint.S.T:
                point, direction, _ = se3.screw_axis(S)
                ends = point - 0.7 * size * direction, point + 0.7 * size * direction
                scene.segment(*ends, dashed=True, width=0.6, pose=here)
        if step.quantity == "I_C":
            scene.inertia(step.value, here, f"{step.value[5, 5]:.3g} kg")
        if step.quantity == "I_A":
            self._apparent_mass(scene, step.value[3:, 3:], here, size)
        arrows = list(step.arrows)
        if yours is not None and step.kind != "joint" and arrows and abs(yours).max() < 1e20:
            arrows.append(replace(arrows[0], value=yours, symbol="yours"))
        self._arrows(scene, arrows, size, step.kind in ("twist", "acceleration"))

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
            highlight={link: LIT for link, body in carrier.items() if body in lit},
            fade=[link for link, body in carrier.items() if i is not None and body not in plain],
            opacity=0.6,
        )

    def _apparent_mass(self, scene: Scene, mass: Floats, pose: Floats, size: float) -> None:
        """An ellipsoid whose semi-axes are the masses felt in pushing the body without turning."""
        masses, axes = np.linalg.eigh(mass)
        if masses[-1] > 0:
            H = pose.copy()
            H[:3, :3] = pose[:3, :3] @ axes * np.linalg.det(axes)
            radii = 0.35 * size * masses / masses[-1]
            scene.ellipsoid(radii, H)
            text = f"feels like {masses[0]:z.3g} to {masses[-1]:.3g} kg"
            scene.label([0, 0, radii[-1]], text, "inertia", pose=H)

    def _arrows(self, scene: Scene, arrows: Sequence[Arrow], size: float, motion: bool) -> None:
        """All on one scale. A lever in proportion to the robot relates angular to linear parts."""
        lever = self.radius * (1 if motion else 0.4)
        halves = np.array([lever if motion else 1 / lever, 1.0])
        lengths = [np.linalg.norm(a.value.reshape(2, 3), axis=1) * halves for a in arrows]
        longest = np.max(lengths, initial=0)
        if longest < 1e-9:
            return
        for k, (arrow, length) in enumerate(zip(arrows, lengths, strict=True)):
            aside = k > 0 and arrow.kind == arrows[0].kind and arrow.symbol != "yours"
            for half in (0, 1):
                if length[half] < 0.03 * longest:
                    continue
                color, letter = LOOKS[arrow.kind][half], LOOKS[arrow.kind][2 + half]
                label = f"${arrow.symbol}$" if half == length.argmax() else ""
                if arrow.symbol == "yours":
                    color, label = "wrong", f"your ${letter}$"
                elif arrow.kind in ("motor", "constraint"):
                    label = rf"${arrow.symbol}\ {letter}$"
                elif k == 0:
                    label = f"${letter}$ of ${arrow.symbol}$"
                scene.arrow(
                    [0, 0, 0],
                    arrow.value.reshape(2, 3)[half],
                    label,
                    color,
                    scale=0.58 * size * halves[half] / longest,
                    angular=half == 0,
                    width=0.6 if aside else 1,
                    opacity=0.55 if aside else 1,
                    pose=arrow.pose,
                )
