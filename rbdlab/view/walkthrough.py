"""`view.step_through`: a slider that walks a model through RNEA, CRBA or ABA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import rbdlab
from rbdlab.errors import ModelError, SingularError
from rbdlab.learn.compare import Row, compare
from rbdlab.learn.feedback import show
from rbdlab.learn.steps import Setting, Step, aba_steps, crba_steps, rnea_steps
from rbdlab.tree.inputs import Wrenches, state
from rbdlab.tree.model import Model
from rbdlab.view import ledger
from rbdlab.view.controls import Control, choice, slider, toggle
from rbdlab.view.ledger import Line
from rbdlab.view.scene import Scene
from rbdlab.view.step_picture import LOOKS, Picture
from rbdlab.view.widget import SceneWidget, interact

MAX_BODIES = 200
GRAVITY = {"weights": "as weights", "trick": "by the trick"}
HEADS = {
    "twist": ("ω (rad/s)", "v (m/s)"),
    "acceleration": ("angular (rad/s²)", "linear (m/s²)"),
    "wrench": ("torque (N m)", "force (N)"),
    "inertia": ("diagonal (kg m²)", "diagonal (kg)"),
}
# The first and the last line of source that each pass shows.
EXCERPTS = {
    "rnea": {
        "given": ("H, Ad_i_p", "V, A ="),
        "forward": ("# forward", "A[i] ="),
        "local": ("# local", "W[i] ="),
        "backward": ("F = {", "F[p] ="),
        "result": ("return", "return"),
    },
    "crba": {
        "given": ("for i, body in enumerate", "Ad_i_p[i] ="),
        "composite inertias": ("for i, body in enumerate", "I_C[p] ="),
        "columns": ("# accelerate", "M[body.v, below.v] ="),
        "result": ("return", "return"),
    },
    "aba": {
        "given": ("H, Ad_i_p", "V, A ="),
        "velocities": ("# velocities", "I_A[i], B[i] ="),
        "articulated inertias": ("I_A[i], B[i] =", "B[p] ="),
        "accelerations": ("# accelerations", "A[i] ="),
        "result": ("return", "return"),
    },
}
CAPTION = (
    "Numbers are along the grey axes. Arrows with two heads are angular. "
    "Compare lengths only within one step and one kind."
)


@dataclass(frozen=True, eq=False)
class Walk:
    """The steps of one algorithm."""

    algorithm: str
    at: Setting
    steps: Sequence[Step]
    compared: Sequence[Row] = ()  # with the student's values
    diagnosis: str = ""

    @cached_property
    def rows(self) -> dict[Step, Row]:
        return {row.step: row for row in self.compared}

    @cached_property
    def first_wrong(self) -> int | None:
        wrong = (step for step, row in self.rows.items() if row.off.any())
        return next(map(self.steps.index, wrong), None)

    @cached_property
    def filled_at(self) -> Any:
        """For each entry of M, the step after which it no longer changes."""
        bodies, nv = self.at.model.bodies, self.at.model.nv
        when = np.full((nv, nv), len(self.steps) - 1)
        for k, step in enumerate(self.steps):
            if step.quantity == "M" and step.body is not None:
                a, b = bodies[step.body].v, bodies[step.others[0]].v
                when[a, b] = when[b, a] = k
        return when

    def done(self, k: int) -> list[int]:
        """The bodies that the pass of step k has visited."""
        step = self.steps[k]
        if step.body is None:
            return []
        bodies = list(range(len(self.at.model.bodies)))
        inward = step.stage == "backward" or step.stage.endswith("inertias")
        return bodies[step.body :] if inward else bodies[: step.body]


def step_through(
    model: Model,
    q: ArrayLike | None = None,
    qd: ArrayLike | None = None,
    qdd: ArrayLike | None = None,
    *,
    tau: ArrayLike | None = None,
    W_ext: Wrenches = None,
    algorithm: str | Sequence[str] = ("rnea", "crba", "aba"),
    gravity: str | Sequence[str] = ("weights", "trick"),
    mine: Any = None,
    step: int | None = None,
    caption: str = CAPTION,
    **camera: Any,
) -> SceneWidget:
    """Show a model going through RNEA, CRBA or ABA, one result at a time.

    What is left out of the motion is filled in with general numbers; `qdd` and `tau` follow from
    each other. Where `algorithm` or `gravity` lists several, the reader chooses. With `mine`, as
    in `rb.compare_rnea`, your own values stand beside RNEA's, from the first that is wrong.
    """
    algorithms, ways = (
        _picked(algorithm, EXCERPTS, "algorithm"),
        _picked(gravity, GRAVITY, "gravity"),
    )
    at, qdd, tau = _motion(model, q, qd, qdd, tau, W_ext)
    walks: dict[tuple[str, str], Walk | Exception] = {}
    if mine is not None:
        found = compare(mine, at, qdd)
        show(found)
        algorithms, ways = ["rnea"], ["weights" if found.weights else "trick"]
        own = walks["rnea", ways[0]] = Walk(
            "rnea", at, found.steps, found.rows, found.diagnosis or ""
        )
        step = own.first_wrong if step is None else step
    for key in [(name, way) for name in algorithms for way in ways if not walks]:
        if key[0] == "crba" and key[1] != ways[0]:  # gravity plays no part in it
            walks[key] = walks["crba", ways[0]]
            continue
        try:
            walks[key] = _walk(key[0], replace(at, weights=key[1] == "weights"), qdd, tau)
        except (ModelError, SingularError) as error:  # ABA cannot take every model
            if len(algorithms) == 1:
                raise
            walks[key] = error

    last = max(len(walk.steps) for walk in walks.values() if isinstance(walk, Walk)) - 1
    controls: dict[str, Control] = {"step": slider(0, last, step or 0, "step", step=1)}
    if len(algorithms) > 1:
        controls["algorithm"] = choice({name.upper(): name for name in algorithms})
    if len(ways) > 1 and algorithms != ["crba"]:
        controls["gravity"] = choice({GRAVITY[way]: way for way in ways})
    if len(model.bodies) > 5:
        controls["close"] = toggle(False, "close-up")
    picture = Picture(at)

    def draw(
        scene: Scene,
        step: int,
        algorithm: str = algorithms[0],
        gravity: str = ways[0],
        close: bool = False,
    ) -> None:
        walk = walks[algorithm, gravity]
        if isinstance(walk, Exception):
            picture.draw(scene, Step("given", None, "", ()), [], None, False)
            scene.text(str(walk).replace("$", r"\$"), "wrong")
            return
        k = min(step, len(walk.steps) - 1)
        row = walk.rows.get(walk.steps[k])
        scene.limit("step", len(walk.steps) - 1)
        yours = row if row and row.off.any() else None
        picture.draw(scene, walk.steps[k], walk.done(k), yours, close)
        scene.camera(**{name: x for name, x in camera.items() if name != "height" and not close})
        _panel(scene, walk, k)

    return interact(caption=caption, **camera, **controls)(draw)


def _picked(asked: str | Sequence[str], known: dict[str, Any], what: str) -> list[str]:
    names = [str(name).lower() for name in ([asked] if isinstance(asked, str) else asked)]
    if not names or not set(names) <= known.keys():
        raise ValueError(f"{what} must be one or more of {list(known)}, got {asked!r}")
    return names


def _motion(
    model: Model, q: Any, qd: Any, qdd: Any, tau: Any, W_ext: Wrenches
) -> tuple[Setting, Any, Any]:
    if not isinstance(model, Model):
        state(model, q)  # says what was expected
    if len(model.bodies) > MAX_BODIES:
        raise ValueError(
            f"the model has {len(model.bodies)} bodies, and the step-through takes {MAX_BODIES}"
        )
    rng = np.random.default_rng(0)
    rates = (rng.uniform(0.5, 1.5, (2, model.nv)) * rng.choice([-1, 1], (2, model.nv))).round(1)
    if q is None:
        share = np.full(model.nq, 0.3)
        share[: 7 * model.floating] = 0  # a free root stays upright
        q = model.normalized((1 - share) * model.neutral() + share * model.random_q(rng))
    at = Setting(model, q, rates[0] if qd is None else qd, W_ext)
    if qdd is None:
        qdd = rates[1] if tau is None else rbdlab.forward_dynamics(model, q, at.qd, tau, W_ext)
    if tau is None:
        tau = rbdlab.inverse_dynamics(model, q, at.qd, qdd, W_ext)
    return at, qdd, tau


def _walk(algorithm: str, at: Setting, qdd: Any, tau: Any) -> Walk:
    if algorithm == "crba":
        return Walk(algorithm, at, crba_steps(at))
    return Walk(algorithm, at, rnea_steps(at, qdd) if algorithm == "rnea" else aba_steps(at, tau))


def _html(scene: Scene, markup: str) -> None:
    scene._add("text", html=markup, **scene._place(below=False))


def _panel(scene: Scene, walk: Walk, k: int) -> None:
    step, model, excerpts = walk.steps[k], walk.at.model, EXCERPTS[walk.algorithm]
    title = walk.algorithm.upper()
    if step.body is not None:
        body = model.bodies[step.body]
        title = f"Body {step.body}, “{body.name}”, on a {body.joint.kind} joint"
    stages = [stage.removesuffix(" inertias") for stage in excerpts]
    _html(scene, ledger.progress(stages, step.stage.removesuffix(" inertias"), title))
    scene.text(step.text)
    if equation := step.equation or step.terms and f"{step.symbol} = {_sum(step)}":
        scene.equation(equation)
    if step.body is not None:
        _numbers(scene, step, walk.rows.get(step))
    for symbol, value in step.numbers:
        if step.body is None:
            text = ", ".join(f"{x:z.{ledger.decimals(value)}f}" for x in value).replace("-", "−")
            scene.text(f"${symbol}$ = ({text})")
        else:
            scene.readout(f"${symbol}$", value, digits=ledger.decimals(value))
    if step.quantity == "M":
        _mass_matrix(scene, walk, k)
    if step in walk.rows:
        _verdict(scene, walk, k)
    first, last = excerpts[step.stage]
    scene.source(getattr(rbdlab, walk.algorithm), mark=step.lines, first=first, last=last)


def _sum(step: Step) -> str:
    return "+".join(term.symbol for term in step.terms).replace("+-", "-")


def _numbers(scene: Scene, step: Step, row: Row | None) -> None:
    """The step's equation with the numbers put in."""
    if step.split:
        colors = {"motor": "torque", "constraint": "constraint"}
        lines = [Line(t.symbol, t.value, color=colors.get(t.words, "ink")) for t in step.split]
        wrench = next(term.value for term in step.split if term.words == "wrench")
        heads = ("angular", "linear") if step.quantity == "M" else HEADS["wrench"]
        _html(scene, ledger.ledger(lines, heads, min(ledger.decimals(wrench), 3)))
    if not step.terms:
        digits = max(ledger.decimals(step.value), 2)
        scene.readout(f"${step.symbol}$", step.value.squeeze(), digits=digits)
        if row:
            color = "wrong" if row.off.any() else "ink"
            yours, off = row.yours.squeeze(), row.off.squeeze()
            scene.readout("yours", yours, color=color, digits=digits, mark=off)
        return

    square = step.kind == "inertia"
    pick = np.diagonal if square else np.asarray
    lines = [
        Line("" if square else term.symbol, pick(term.value), term.words.removeprefix("the "))
        for term in step.terms
    ]
    color = LOOKS[step.kind][1] if step.kind in LOOKS else "ink"
    lines.append(Line(step.symbol, pick(step.value), color=color, ruled=True))
    if row:
        color = "wrong" if row.off.any() else "ink"
        lines.append(Line(r"\text{yours}", row.yours, color=color, marks=row.off))
    _html(scene, ledger.ledger(lines, HEADS.get(step.kind, ())))


def _mass_matrix(scene: Scene, walk: Walk, k: int) -> None:
    M, now = walk.steps[-1].value, (walk.filled_at == k)
    shown = walk.filled_at <= k
    if len(M) <= 6:
        partial = np.where(shown, M, np.nan)
        scene.readout("$M$", partial, digits=max(ledger.decimals(M), 3), split=0, mark=now)
    else:
        _html(scene, ledger.heat_map(M, shown & (M != 0), now & (k < len(walk.steps) - 1)))


def _verdict(scene: Scene, walk: Walk, k: int) -> None:
    if not walk.rows[walk.steps[k]].off.any():
        scene.text("✓ Yours agrees.", "green")
    elif k == walk.first_wrong:
        text = f"✗ This is the first that differs. {walk.diagnosis}"
        scene.text(text, "wrong", bold=True)
    else:
        scene.text(f"✗ Yours differs, but mend step {walk.first_wrong} first.", "wrong")
