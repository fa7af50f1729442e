"""Base parameters: the fewest combinations of parameters that decide every torque."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rbdlab.errors import ModelError
from rbdlab.identification.columns import Columns
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, is_float
from rbdlab.tree.inputs import state
from rbdlab.tree.model import Model

MAX_BODIES = 200

# Of columns that repeat each other the first stays: the one nearest the root, then by this list.
PREFERRED = ("Jzz", "Jxx", "Jyy", "Jxy", "Jxz", "Jyz", "mx", "my", "mz", "m")


@dataclass(frozen=True)
class BaseParameter:
    """A sum of parameters, named after its first term."""

    name: str
    terms: dict[str, float]  # the factor of each parameter in the sum
    unit: str

    def __str__(self) -> str:
        words = []
        for name, factor in self.terms.items():
            size = f"{abs(factor):.6g}"
            words += ["-" if factor < 0 else "+", name if size == "1" else f"{size} {name}"]
        return " ".join(words[1:])


@dataclass(frozen=True, eq=False, repr=False)
class BaseParameters(Sequence[BaseParameter]):
    """β = K π, for which Y π = Y[:, kept] β in every state. Printing it shows the formulas."""

    columns: Columns
    kept: Array  # the regressor's independent columns
    K: Array

    @cached_property
    def _entries(self) -> list[BaseParameter]:
        labels, names, entries = self.columns.labels, self.all_names, []
        for k, row in zip(self.kept, self.K, strict=True):
            terms = {names[k]: 1.0} | {names[j]: float(row[j]) for j in np.flatnonzero(row)}
            entries.append(BaseParameter(names[k], terms, self.columns.unit(*labels[k])))
        return entries

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, index: Any) -> Any:
        return self._entries[index]

    def __iter__(self) -> Iterator[BaseParameter]:
        return iter(self._entries)

    def __repr__(self) -> str:
        lines = [f"{k:3}  {entry}" for k, entry in enumerate(self)]
        return "\n".join([f"{len(self)} base parameters, of {self.K.shape[1]}:", *lines])

    @property
    def all_names(self) -> list[str]:
        """The names of the entries of π, such as "mx[forearm]"."""
        return [f"{kind}[{owner}]" for kind, owner in self.columns.labels]

    @property
    def names(self) -> list[str]:
        """The names of the entries of β."""
        return [entry.name for entry in self]

    @property
    def without_effect(self) -> list[str]:
        """The parameters that no torque depends on."""
        return [name for name, k in zip(self.all_names, self.K.T, strict=True) if not k.any()]

    def values(self, model: Model | None = None) -> Array:
        """β of the model, or of another `model` with the same links and joints."""
        model = model or self.columns.model
        if Columns(model, self.columns.drives).labels != self.columns.labels:
            raise ModelError(f"{model} has other links or joints than {self.columns.model}")
        return self.K @ self.columns.nominal(model)


def base_parameters(
    model: Model, *, rotor: bool = False, friction: bool = False, tolerance: float = 1e-8
) -> BaseParameters:
    """The combinations of parameters that torques can reveal. Only geometry and gravity matter.

    `rotor` and `friction` add the drives' parameters. A column of the regressor counts as a
    combination of others if it differs from one by less than `tolerance` of a typical column.

    >>> from rbdlab import models
    >>> base_parameters(models.planar_arm(lengths=[0.5, 0.4]))
    6 base parameters, of 20:
      0  mx[link1] + 0.5 m[link2]
      1  mz[link1]
      2  Jyy[link1] + 0.25 m[link2]
      3  mx[link2]
      4  mz[link2]
      5  Jyy[link2]
    """
    require_plain_tree(model)
    columns = Columns(model, ("rotor",) * rotor + ("viscous", "coulomb") * friction)
    Y, size = _dimensionless(columns)
    place = {body.name: i for i, body in enumerate(model.bodies)}
    rank = [
        (place[owner], PREFERRED.index(kind)) if kind in PREFERRED else (len(place), 0)
        for kind, owner in columns.labels
    ]
    order = sorted(range(len(rank)), key=rank.__getitem__)
    kept = independent_columns(Y, order, checks.positive(tolerance, "tolerance"))
    K = np.linalg.lstsq(Y[:, kept], Y)[0]  # every column, as a combination of those kept
    K[abs(K) < max(1e-9, tolerance / 10)] = 0
    K[:, kept] = np.eye(len(kept))
    return BaseParameters(columns, kept, checks.frozen(K * size / size[kept, None]))


def independent_columns(Y: Array, order: Sequence[int], tolerance: float) -> Array:
    """Go through the columns in `order`, and keep each that is no combination of those kept.

    Clearly independent ones go first, so that no formula rests on a nearly vanishing column.
    """
    rest, kept = np.transpose(np.linalg.qr(Y, mode="r")), []  # what is new in each column, as a row
    for least in np.geomspace(max(0.02, tolerance), tolerance, 6):
        for k in order:
            if k not in kept and (length := np.linalg.norm(rest[k])) > least:
                kept.append(k)
                rest = rest - np.outer(rest @ rest[k], rest[k] / length**2)
    return np.sort(np.array(kept, dtype=int))


def typical_length(model: Model) -> float:
    """The size of a link, from the distances between joints. 1 m if they are all zero."""
    steps = [np.linalg.norm(body.origin[:3, 3]) for body in model.bodies if body.parent >= 0]
    return float(max(steps, default=0)) or 1.0


def require_plain_tree(model: Model) -> None:
    """Refuse what has no base parameters that a computation in floats could find."""
    state(model, model.neutral() if isinstance(model, Model) else None)
    if not 1 <= len(model.bodies) <= MAX_BODIES:
        raise ModelError(
            f"identification takes 1 to {MAX_BODIES} moving bodies, got {len(model.bodies)}"
        )
    parts = [model.gravity, *(x for b in model.bodies for x in (b.origin, b.joint.S, b.I))]
    if not all(map(is_float, parts)):
        raise ModelError("identification needs a model of numbers, but this one holds symbols")


def _dimensionless(columns: Columns) -> tuple[Array, Array]:
    """Regressors of random states whose columns are of size 1 or less, and each one's divisor."""
    model, length = columns.model, typical_length(columns.model)
    rate = np.sqrt(np.linalg.norm(model.gravity) / length) or 1.0  # inertia and gravity weigh alike
    n = 20 + 2 * len(columns.labels) // model.nv
    Y = columns.sampled(n, length, 2 * rate, 3 * rate**2)
    per_unit = {"kg": length**2, "kg m": length, "kg m²": 1, "N m s": 1 / rate}
    per_unit |= {"N m": rate**-2, "N s/m": length**2 / rate, "N": length / rate**2}
    size = np.array([per_unit[columns.unit(*label)] for label in columns.labels])
    size = size * rate**2 * np.sqrt(n)
    is_force = ~np.concatenate([body.joint.S[:3].any(axis=0) for body in model.joints.values()])
    return Y * np.tile(np.where(is_force, length, 1), n)[:, None] / size, size
