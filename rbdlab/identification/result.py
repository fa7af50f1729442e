"""An identified robot: its table of parameters, its predictions, and their validation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from textwrap import wrap

import numpy as np

from rbdlab.identification.base import BaseParameters
from rbdlab.identification.filtering import fade, low_pass
from rbdlab.identification.motion import Samples, samples
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.compiling import compile
from rbdlab.tree.model import Model
from rbdlab.tree.regressor import regressor

POOR = 0.25  # the share of the torque that a fit may leave unexplained without a warning
NEVER_NEGATIVE = ("m[", "Jxx[", "Jyy[", "Jzz[", "rotor[", "coulomb[")


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Measured and predicted torques, low-passed alike. A notebook shows it as a plot."""

    joints: tuple[str, ...]
    units: tuple[str, ...]
    t: Array
    measured: Array
    predicted: Array
    cutoff: float

    @property
    def error(self) -> float:
        """The RMS error over the RMS torque, of all joints together."""
        return float(np.linalg.norm(self.predicted - self.measured) / np.linalg.norm(self.measured))

    @property
    def rms(self) -> Array:
        """Each joint's RMS error."""
        return np.sqrt(((self.predicted - self.measured) ** 2).mean(axis=0))

    def __repr__(self) -> str:
        return (
            f"<Validation: the error is {self.error:.1%} of the torque below {self.cutoff:.3g} Hz>"
        )

    def _repr_html_(self) -> str:
        from rbdlab.view.validation import as_html

        return as_html(self)

    def plot(self) -> "object":
        """A matplotlib figure with a panel for each joint, to save with `.savefig(path)`."""
        from rbdlab.view.validation import as_figure

        return as_figure(self)


@dataclass(frozen=True, eq=False, repr=False)
class Identification:
    """What `rb.identify` found. Printing it shows the table, and `fit[name]` is one value."""

    base: BaseParameters
    values: Array
    stderr: Array  # infinite for a parameter that the recording leaves open
    covariance: Array
    cutoff: float  # in Hz
    error: float  # the RMS residual over the RMS torque, below the cutoff
    notes: tuple[str, ...]  # what was done about gaps, repeated times, wrapped angles and hum

    @property
    def names(self) -> list[str]:
        """The base parameters' names, in the order of `values`."""
        return self.base.names

    @property
    def open(self) -> list[str]:
        """The parameters that the recording does not determine."""
        return [name for name, s in zip(self.names, self.stderr, strict=True) if np.isinf(s)]

    @property
    def warnings(self) -> list[str]:
        """Why this result should not be trusted in full, if there is a reason."""
        found = []
        if self.error > POOR:
            found.append(
                f"the fit leaves {self.error:.0%} of the torque unexplained. Check the units"
                " (s, rad, N m), the signs, the order of the joints, and the model's geometry."
            )
        if self.open:
            found.append(
                f"too little excitation: the recording leaves {len(self.open)} of"
                f" {len(self.base)} parameters open: {', '.join(self.open)}. The model's own values"
                " fill in for what is missing. Move every joint further, faster and independently."
            )
        if negative := self._impossible():
            found.append(
                f"no robot has a negative {', '.join(negative)}. Check that each joint's q and tau"
                " count in the direction of the model's axis, and were recorded at the same time."
            )
        return found

    def _impossible(self) -> list[str]:
        """The sums of masses, moments or dry friction that are below zero beyond doubt."""
        return [
            p.name
            for p, value, s in zip(self.base, self.values, self.stderr, strict=True)
            if value < -4 * s
            and all(k > 0 and name.startswith(NEVER_NEGATIVE) for name, k in p.terms.items())
        ]

    def __getitem__(self, name: str) -> float:
        if name not in self.names:
            within = [f"{p.name!r} = {p}" for p in self.base if name in p.terms]
            hint = f"it is part of {within[0]}" if within else f"these are {', '.join(self.names)}"
            raise KeyError(f"{name} is no base parameter: {hint}")
        return float(self.values[self.names.index(name)])

    def __repr__(self) -> str:
        lines = [f"{'value':>11}   {'± stderr':<9} {'unit':<6} base parameter"]
        for p, value, s in zip(self.base, self.values, self.stderr, strict=True):
            spread = "open" if np.isinf(s) else f"± {s:.2g}"
            start = f"{_rounded(value, s):>11}   {spread:<9} {p.unit:<6} "
            formula = wrap(str(p), 66, break_long_words=False, break_on_hyphens=False)
            lines.append(start + f"\n{'':{len(start) + 2}}".join(formula))
        lines.append(f"Below {self.cutoff:.3g} Hz the residual is {self.error:.1%} of the torque.")
        lines += [f"Note: {note}." for note in self.notes]
        return "\n".join(lines + [f"Warning: {warning}" for warning in self.warnings])

    def predict(self, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike) -> Array:
        """The torque, with friction and rotors, for one state or for a row of each."""
        inertial = self.base.kept < 10 * len(self.base.columns.model.bodies)
        tau = _rigid_torque(self.base)(q, qd, qdd, self.values[inertial])
        qd, qdd = (np.broadcast_to(np.reshape(x, _rows(x, tau)), tau.shape) for x in (qd, qdd))
        factors = {"rotor": qdd, "viscous": qd, "coulomb": np.sign(qd)}
        labels, places = self.base.columns.labels, self.base.columns.driven
        for k, value in zip(self.base.kept[~inertial], self.values[~inertial], strict=True):
            kind, joint = labels[k]
            tau[..., places[joint]] += value * factors[kind][..., places[joint]]
        return tau

    def validate(
        self,
        t: ArrayLike,
        q: ArrayLike,
        tau: ArrayLike,
        qd: ArrayLike = None,
        *,
        cutoff: float | None = None,
    ) -> Validation:
        """Predict the torques of another raw recording, and compare them below `cutoff` Hz."""
        data = samples(self.base.columns.model, t, q, tau, qd)
        found = self._validation(data, cutoff)
        if found.error > POOR and (calm := data.calmed()):
            calmer = self._validation(calm, cutoff)
            return calmer if calmer.error < POOR else found
        return found

    def _validation(self, data: Samples, cutoff: float | None) -> Validation:
        model, clock = data.model, data.clock
        if cutoff is None:
            cutoff = max(self.cutoff, 2 * data.bands()[0])
        motion, _ = data.motions(checks.positive(cutoff, "cutoff"))
        both = np.hstack((data.tau, self.predict(motion.q, motion.qd, motion.qdd)))
        weights = fade(clock, 1.5 * cutoff)
        both[:, model.nv :] += (1 - weights[:, None]) * (data.tau - both[:, model.nv :])
        inside = weights == 1  # at the ends the derivatives are poor, and must not leak inwards
        measured, predicted = np.hsplit(low_pass(clock, both, cutoff)[inside], 2)
        turns = np.concatenate([b.joint.S[:3].any(axis=0) for b in model.joints.values()])
        units = tuple("N m" if turning else "N" for turning in turns)
        return Validation(model.velocity_names, units, clock.t[inside], measured, predicted, cutoff)


def _rounded(value: float, stderr: float) -> str:
    """With the digits that mean something.

    >>> _rounded(0.562254, 0.0012), _rounded(1234.56, 30), _rounded(1 / 3, np.inf)
    ('0.5623', '1235', '0.3333')
    """
    if np.isinf(stderr):
        return f"{value:.4g}"
    return f"{value:z.{max(1 - int(np.floor(np.log10(stderr))), 0)}f}"


def _rows(x: ArrayLike, tau: Array) -> tuple[int, ...]:
    return tau.shape[-1:] if np.size(x) == tau.shape[-1] else np.shape(x)


@lru_cache(8)
def _rigid_torque(base: BaseParameters) -> Callable[..., Array]:
    model = base.columns.model
    kept = base.kept[base.kept < 10 * len(model.bodies)]

    def predict(model: Model, q: Array, qd: Array, qdd: Array, values: Array) -> Array:
        return regressor(model, q, qd, qdd)[:, kept] @ values

    return compile(predict, model, shapes={"values": len(kept)})
