"""Least squares for τ = Y β, where Y is noisy too, with standard errors and open directions.

The equations come by frequency: Y has the shape (frequencies, joints, parameters). Noise at
different frequencies is nearly independent, which noise at neighbouring times is not.
"""

from dataclasses import dataclass

import numpy as np

from rbdlab.numerics.anynumber import Array

ABOVE_NOISE = 3  # how far a combination of columns must stand above its own noise
NEIGHBOURS = 20  # frequencies that share one estimate of the noise
FINEST = 1e-5  # no standard error is less: a spline's derivatives are never exact


@dataclass(frozen=True, eq=False)
class Estimate:
    """β, its covariance, and as columns the directions in which β could move unnoticed."""

    values: Array
    covariance: Array
    open: Array


def estimate(Y: Array, Y_noise: Array, tau: Array, guess: Array, overlap: float = 1) -> Estimate:
    """The best β. It stays at `guess` in the directions that the data leave open.

    `Y_noise` is a sample of the noise in Y. β must be scaled so that an error of 1 in any entry
    would be a gross one. `overlap` frequencies count as one independent one.
    """
    count, joints, n = Y.shape
    floor = 1e-7 * np.sqrt((tau**2).mean())
    sigma = np.full(joints, np.sqrt((tau**2).mean()) / 1e3)
    for _ in range(4):  # a joint's equations count for more, the smaller its residual is
        A, E = (np.reshape(x / sigma[:, None], (-1, n)) for x in (Y, Y_noise))
        seen, unseen = _excited(A, E)
        Q, R = np.linalg.qr(A @ seen)
        solver = seen @ np.linalg.inv(R)
        values = guess + solver @ (Q.T @ (np.ravel(tau / sigma) - A @ guess))
        residual, Q = tau - Y @ values, Q.reshape(count, joints, -1)
        freedom = np.maximum(1 - overlap * (Q**2).sum(axis=2), 0.05)  # a fit absorbs some noise
        scaled, sigma = residual / sigma, np.sqrt((residual**2).sum(0) / freedom.sum(0)) + floor
    bias = solver @ (solver.T @ (E.T @ (E @ values)))  # noise in Y shrinks the estimate
    covariance = solver @ _noise_covariance(Q, scaled, freedom, overlap) @ solver.T
    covariance += np.outer(bias, bias) + FINEST**2 * np.eye(n)
    return Estimate(values, covariance, unseen - solver @ (np.concatenate(Q).T @ (A @ unseen)))


def _excited(A: Array, E: Array) -> tuple[Array, Array]:
    """Orthonormal bases of the directions v that the data decide, and of the others.

    |A v| must exceed both the noise |E v|, and the 1 at which the standard error is gross.
    """
    n = A.shape[1]
    R = np.linalg.qr(np.vstack((ABOVE_NOISE * E, np.eye(n))), mode="r")
    whiten = np.linalg.inv(R)
    _, strength, Vt = np.linalg.svd(np.linalg.qr(A, mode="r") @ whiten)
    weak = whiten @ Vt[(strength > 1).sum() :].T
    basis = np.linalg.qr(weak, mode="complete")[0]
    return basis[:, weak.shape[1] :], basis[:, : weak.shape[1]]


def _noise_covariance(Q: Array, residual: Array, freedom: Array, overlap: float) -> Array:
    """Of Qᵀ noise. The noise may differ by frequency, and be correlated between joints."""
    total = np.zeros((Q.shape[2], Q.shape[2]))
    for near in np.array_split(np.arange(len(Q)), max(len(Q) // NEIGHBOURS, 1)):
        r = residual[near] / np.sqrt(freedom[near].sum(axis=0))
        root = np.linalg.qr(r, mode="r")  # rootᵀ root is the covariance between the joints
        B = np.concatenate(root @ Q[near])
        known = max(freedom[near].sum(axis=0).mean() / overlap, 6)  # Student's t: the noise's size
        total += B.T @ B * overlap * known / (known - 2)  # is itself a guess from so many numbers
    return total
