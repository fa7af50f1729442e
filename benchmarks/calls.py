"""Each public function of a model, beside the ways in which Pinocchio gets the same result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pinocchio as pin
from peers import SWAP
from scipy.linalg.lapack import dposv

import rbdlab as rb
from benchmarks.robots import Robot

Peer = tuple[Any, ...]  # a function and its arguments


@dataclass(frozen=True)
class Call:
    """`function` takes `inputs` vectors. `ours(peer's result)` must be `part(its result)`."""

    function: Callable[..., Any]
    inputs: int
    peers: Sequence[Peer]
    ours: Callable[[Any], Any] = lambda theirs: theirs
    part: Callable[[Any], Any] = lambda result: result
    fixed: dict[str, Any] = field(default_factory=dict)

    def require_agreement(self, result: Any) -> None:
        """A time is worth comparing only if the answer is the same."""
        expected = self.part(result)
        for peer, *arguments in self.peers:
            found, scale = self.ours(peer(*arguments)), np.abs(expected).max()
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7 * scale)


def rnea_derivatives(model: rb.Model, q: Any, qd: Any, qdd: Any) -> tuple[Any, ...]:
    """By a small displacement, as in Pinocchio, and by qd and qdd."""

    def torque(dq: Any, qd: Any) -> Any:
        return rb.inverse_dynamics(model, q + model.q_rate(q, dq), qd, qdd)

    return *rb.derivative(torque, ("dq", "qd"))(np.zeros(model.nv), qd), rb.mass_matrix(model, q)


def calls(robot: Robot) -> dict[str, Call]:
    """By name. A star marks where Pinocchio has no such function, and LAPACK helps it."""
    pair, model, nv = robot.pair, robot.model, robot.model.nv
    m, d, q, v, a = state = robot.pin_arguments()
    link, conventions = robot.end, (pin.Convention.LOCAL, pin.Convention.WORLD)
    frame, at = pair.frame(link), {"link": link}
    known = np.arange(nv) >= (6 if model.floating else 2)
    free = np.flatnonzero(pair.pin_v(~known * 1.0))
    square, a_known = np.ix_(free, free), pair.pin_v(robot.state()[2] * known)

    placements = {name: d.oMf[pair.frame(name)] for name in model.links}  # views into d

    def poses() -> Any:
        pin.framesForwardKinematics(m, d, q)
        return {name: H.homogeneous for name, H in placements.items()}

    def jacobian_rate() -> Any:
        pin.computeJointJacobiansTimeVariation(m, d, q, v)
        return pin.getFrameJacobianTimeVariation(m, d, frame, pin.LOCAL)

    def hybrid() -> Any:
        qdd, spare = a_known.copy(), a - pin.rnea(m, d, q, v, a_known)
        qdd[free] = dposv(pin.crba(m, d, q)[square], spare[free])[1]
        return qdd, pin.rnea(m, d, q, v, qdd)

    def operational() -> Any:
        J = pin.computeFrameJacobian(m, d, q, frame)
        J_Minv = J @ pin.computeMinverse(m, d, q)
        Lambda, tau_g = dposv(J_Minv @ J.T, np.eye(6))[1], pin.computeGeneralizedGravity(m, d, q)
        pin.forwardKinematics(m, d, q, v, 0 * v)
        drift = pin.getFrameAcceleration(m, d, frame).vector
        mu = Lambda @ (J_Minv @ (pin.nonLinearEffects(m, d, q, v) - tau_g) - drift)
        return Lambda, mu, Lambda @ (J_Minv @ tau_g)

    def stacked(poses: Any) -> Any:
        return list(poses.values())

    def consistent() -> Any:
        J = pin.computeFrameJacobian(m, d, q, frame)
        J_Minv = J @ pin.computeMinverse(m, d, q)
        return dposv(J_Minv @ J.T, J_Minv)[1].T

    def first(results: Any) -> Any:
        return pair.our_matrix(results[0])

    pi = np.concatenate([I.toDynamicParameters() for I in m.inertias[1:]])
    return {
        "inverse_dynamics": Call(rb.inverse_dynamics, 3, [(pin.rnea, *state)], pair.our_v),
        "forward_dynamics": Call(
            rb.forward_dynamics, 3, [(pin.aba, *state, c) for c in conventions], pair.our_v
        ),
        "mass_matrix": Call(
            rb.mass_matrix, 1, [(pin.crba, m, d, q, c) for c in conventions], pair.our_matrix
        ),
        "gravity_torque": Call(
            rb.gravity_torque, 1, [(pin.computeGeneralizedGravity, m, d, q)], pair.our_v
        ),
        "bias_torque": Call(rb.bias_torque, 2, [(pin.nonLinearEffects, m, d, q, v)], pair.our_v),
        "coriolis_matrix": Call(
            rb.coriolis_matrix, 2, [(pin.computeCoriolisMatrix, m, d, q, v)], pair.our_matrix
        ),
        "forward_kinematics": Call(rb.forward_kinematics, 1, [(poses,)], stacked, stacked),
        "jacobian": Call(
            rb.jacobian,
            1,
            [(pin.computeFrameJacobian, m, d, q, frame)],
            pair.our_jacobian,
            fixed=at,
        ),
        "jacobian_rate": Call(rb.jacobian_rate, 2, [(jacobian_rate,)], pair.our_jacobian, fixed=at),
        "center_of_mass": Call(rb.center_of_mass, 1, [(pin.centerOfMass, m, d, q, False)]),
        "total_energy": Call(rb.total_energy, 2, [(pin.computeMechanicalEnergy, m, d, q, v)]),
        "momentum": Call(
            rb.momentum,
            2,
            [(pin.computeCentroidalMomentum, m, d, q, v)],
            lambda P: P.vector[SWAP],
        ),
        "regressor": Call(
            rb.regressor,
            3,
            [(pin.computeJointTorqueRegressor, *state)],
            lambda Y: pair.our_v(Y @ pi),
            lambda Y: Y @ rb.inertial_parameters(model),
        ),
        "hybrid_dynamics*": Call(
            rb.hybrid_dynamics,
            4,
            [(hybrid,)],
            lambda both: list(map(pair.our_v, both)),
            fixed={"prescribed": known},
        ),
        "operational_space*": Call(
            rb.operational_space,
            2,
            [(operational,)],
            lambda terms: np.column_stack((terms[0][:, SWAP], *terms[1:]))[SWAP],
            np.column_stack,
            at,
        ),
        "consistent_inverse*": Call(
            rb.consistent_inverse, 1, [(consistent,)], lambda J: pair.our_jacobian(J.T).T, fixed=at
        ),
        "derivative of RNEA": Call(
            rnea_derivatives,
            3,
            [(pin.computeRNEADerivatives, *state)],
            first,
            lambda found: found[0],
        ),
        "linearize": Call(
            rb.linearize,
            3,
            [(pin.computeABADerivatives, *state)],
            first,
            lambda found: found.A[nv:, :nv],
        ),
    }
