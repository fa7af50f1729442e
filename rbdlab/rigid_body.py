"""One rigid body with the frame {b}, moving in the inertial frame {s}.

Where a name has no indices, it is the body's own quantity expressed in {b}.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from rbdlab import inertia, se3, so3
from rbdlab.errors import FrameError, SingularError
from rbdlab.framed import Expressed, Pose
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, solve, tidy
from rbdlab.numerics.integrate import integrate
from rbdlab.se3 import J, ad, coAd, inv
from rbdlab.tree.joints import free

Load: TypeAlias = ArrayLike | Callable[[float, Array, Array], ArrayLike]
NO_WRENCH = (0, 0, 0, 0, 0, 0)


def momentum(I: ArrayLike, V: ArrayLike) -> Array:
    """P = ∂E_k/∂V = I V."""
    return tidy(inertia.checked(I) @ checks.vector(V, 6, "the twist V"))


def kinetic_energy(I: ArrayLike, V: ArrayLike) -> Number:
    """E_k = Vᵀ I V / 2, which is the same in every frame.

    >>> kinetic_energy(inertia.sphere(5, 1), [0, 0, 1, 2, 0, 0])
    11.0
    """
    return tidy(momentum(I, V) @ checks.vector(V, 6, "the twist V") / 2)


def weight(I: ArrayLike, H_s_b: ArrayLike, gravity: ArrayLike = (0, 0, -9.81)) -> Array:
    """The wrench of gravity on the body, in {b}."""
    R, _ = se3.split(H_s_b)
    return momentum(I, [0, 0, 0, *(R.T @ checks.vector(gravity, 3, "gravity"))])


def pose_rate(H_s_b: ArrayLike, V_b_s_b: ArrayLike) -> Array:
    """The kinematic relation Ḣ = H Ṽ, which all three forms below share."""
    return tidy(se3.pose(*se3.split(H_s_b)) @ se3.tilde(V_b_s_b))


def spatial_form(I: Array, H_s_b: Array, P_s_b: Array, W_b_b: Array) -> tuple[Array, Array]:
    """The body twist, and the rate of the momentum in {s}."""
    V_b_s_b = solve(I, coAd(inv(H_s_b)) @ P_s_b)  # constitutive relation
    Pd_s_b = coAd(H_s_b) @ W_b_b  # momentum balance
    return V_b_s_b, Pd_s_b


def ad_form(I: Array, P_b_b: Array, W_b_b: Array) -> tuple[Array, Array]:
    """The body twist, and the rate of the momentum in {b}, by ad."""
    V_b_s_b = solve(I, P_b_b)  # constitutive relation
    Pd_b_b = W_b_b + ad(V_b_s_b).T @ P_b_b  # momentum balance
    return V_b_s_b, Pd_b_b


def J_form(I: Array, P_b_b: Array, W_b_b: Array) -> tuple[Array, Array]:
    """The body twist, and the rate of the momentum in {b}, by the skew matrix J(P)."""
    V_b_s_b = solve(I, P_b_b)  # constitutive relation
    Pd_b_b = W_b_b + J(P_b_b) @ V_b_s_b  # momentum balance
    return V_b_s_b, Pd_b_b


def newton_euler(I: ArrayLike, V: ArrayLike, Vd: ArrayLike) -> Array:
    """The total wrench that changes the body twist `V` at the rate `Vd`.

    >>> newton_euler(inertia.sphere(2, 1), [0, 0, 1, 3, 0, 0], np.zeros(6))  # round a bend
    array([0., 0., 0., 0., 6., 0.])
    """
    return tidy(momentum(I, Vd) - ad(V).T @ momentum(I, V))


def acceleration(I: ArrayLike, V: ArrayLike, W: ArrayLike = NO_WRENCH) -> Array:
    """The rate of the body twist under the total wrench `W`."""
    _, Pd = ad_form(_invertible(inertia.checked(I)), momentum(I, V), checks.vector(W, 6, "W"))
    return tidy(solve(I, Pd))


def classical_acceleration(V: ArrayLike, Vd: ArrayLike, point: ArrayLike = (0, 0, 0)) -> Array:
    """What a `point` of the body accelerates at in {s}, along the axes of the twist's frame."""
    w, _ = se3.halves(V)
    return tidy(se3.point_velocity(Vd, point) + so3.tilde(w) @ se3.point_velocity(V, point))


def euler_equation(J_b: ArrayLike, w: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> Array:
    """ω̇ from J ω̇ + ω × J ω = τ, with J and τ about the centre of mass or a fixed pivot."""
    J_b, w = _invertible(checks.symmetric_matrix(J_b, 3, "J")), checks.vector(w, 3, "w")
    return tidy(solve(J_b, checks.vector(torque, 3, "torque") - so3.tilde(w) @ (J_b @ w)))


@dataclass(frozen=True)
class Trajectory:
    """For each time `t`: the pose H_s_b, the body twist, and the momentum in {b} and in {s}."""

    t: Array
    H: Array
    V: Array
    P: Array
    P_s: Array

    @property
    def kinetic_energy(self) -> Array:
        """E_k at each time."""
        return (self.P * self.V).sum(axis=1) / 2


FORMS: dict[str, Callable[..., tuple[Array, Array]]] = {
    "spatial": spatial_form,
    "ad": lambda I, H, P, W: ad_form(I, P, W),
    "J": lambda I, H, P, W: J_form(I, P, W),
}


def simulate(
    I_b_b: ArrayLike,
    H0: ArrayLike,
    V0: ArrayLike,
    t: ArrayLike,
    wrench: Load = NO_WRENCH,
    *,
    gravity: ArrayLike = (0, 0, 0),
    form: str = "spatial",
    pivot: bool = False,
    dt: float | None = None,
) -> Trajectory:
    """The motion at the times `t`, from the pose `H0` and the body twist `V0`.

    `wrench` is in {b}: a constant, or a law wrench(t, H, V) with no memory. There is no weight
    unless `gravity` is given. `form` is "spatial", "ad" or "J". With `pivot`, the origin of {b}
    is held in place, as a top's is. The rotation is carried as a unit quaternion, so every pose
    is in SE(3).

    >>> run = simulate(inertia.sphere(1, 1), np.eye(4), [0, 0, 0, 2, 0, 0], [0, 3])
    >>> run.H[-1, :3, 3].round(9)
    array([6., 0., 0.])
    """
    _require_body_frame(H0, I_b_b, V0, wrench)
    I, V0, (R0, xi0) = inertia.checked(I_b_b), checks.vector(V0, 6, "V0"), se3.split(H0)
    if form not in FORMS:
        raise ValueError(f"form must be 'spatial', 'ad' or 'J', got {form!r}")
    if pivot and V0[3:].any():
        raise ValueError(f"a pivot holds the origin still, so V0[3:] must be 0, got {V0[3:]}")
    _invertible(I[:3, :3] if pivot else I)
    joint, spatial = free(), form == "spatial" and not pivot

    def unpack(y: Array) -> tuple[Array, Array]:  # y: position, quaternion, then P (ω, if pivoted)
        H = joint.pose(y[:7])
        return H, y[7:] if pivot else solve(I, coAd(inv(H)) @ y[7:] if spatial else y[7:])

    def rate(t: float, y: Array) -> Array:
        H, V = unpack(y)
        W = checks.vector(wrench(t, H, V) if callable(wrench) else wrench, 6, "the wrench")
        W = W + weight(I, H, gravity)
        if pivot:
            return np.concatenate(
                (joint.rate(y[:7], V), euler_equation(I[:3, :3], V[:3], W[:3]), [0] * 3)
            )
        V, Pd = FORMS[form](I, H, y[7:], W)
        return np.concatenate((joint.rate(y[:7], V), Pd))

    def observe(t: float, y: Array) -> Array:
        H, V = unpack(y)
        return np.concatenate((H.ravel(), V, I @ V, coAd(H) @ (I @ V)))

    P0 = V0 if pivot else coAd(H0) @ I @ V0 if spatial else I @ V0
    y0 = np.concatenate((checks.vector(xi0, 3, "H0[:3, 3]"), so3.to_quaternion(R0), P0))
    rows = integrate(
        rate, y0, t, dt=dt, observe=observe,
        project=lambda y: np.concatenate((joint.normalized(y[:7]), y[7:])),
    )  # fmt: skip
    return Trajectory(checks.times(t), rows[:, :16].reshape(-1, 4, 4), *np.hsplit(rows[:, 16:], 3))


def _invertible(I: Array) -> Array:
    if I.dtype != object and np.linalg.eigvalsh(I)[0] <= 1e-14 * I.trace():
        raise SingularError(
            "the inertia is singular, as that of a point mass or a thin rod is, or negative, so"
            " the momentum does not decide the twist. Give the body a mass and some thickness."
        )
    return I


def _require_body_frame(H: ArrayLike, *quantities: ArrayLike) -> None:
    for x in quantities:
        if isinstance(x, Expressed) and x.frame != (b := H.of if isinstance(H, Pose) else x.body):
            raise FrameError(f"{x.symbol} must be expressed in the body's {{{b}}}: use .to(H).")
