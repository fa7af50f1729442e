"""Geometry on arrays whose first axis is time, of length 1 for what stands still."""

import numpy as np

from rbdlab.view.drawing import Floats

ORIGIN = (0.0, 0.0, 0.0)


def turned(H: Floats, vectors: Floats) -> Floats:
    """Vectors (time, ..., 3) in the axes of the poses H (time, 4, 4), in the world's axes."""
    flat = vectors.reshape(len(vectors), vectors[0].size // 3, 3) @ H[:, :3, :3].transpose(0, 2, 1)
    return flat.reshape(len(flat), *vectors.shape[1:])


def moved(H: Floats, points: Floats) -> Floats:
    """Points (time, ..., 3) in the frames H, in the world's frame."""
    return turned(H, points) + H[:, :3, 3].reshape(len(H), *[1] * (points.ndim - 2), 3)


def affine(A: Floats, origin: Floats) -> Floats:
    """The maps x -> A x + origin, as 4x4 matrices."""
    H = np.tile(np.eye(4), (max(len(A), len(origin)), 1, 1))
    H[:, :3, :3], H[:, :3, 3] = A, origin
    return H


def unit(vectors: Floats) -> Floats:
    """Unit vectors; a zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def along(start: Floats, end: Floats, radius: float) -> Floats:
    """Maps that take z from 0 to 1 onto the segments, and the unit circle to one of `radius`."""
    z = unit(end - start)
    x = unit(np.cross(z, np.where(np.abs(z[:, 1:2]) < 0.99, [0.0, 1, 0], [1.0, 0, 0])))
    return affine(np.stack([radius * x, radius * np.cross(z, x), end - start], axis=-1), start)


def bounds(points: Floats) -> Floats:
    """The eight corners of the box around `points`."""
    ends = np.column_stack([points.min(0), points.max(0)])
    return np.stack(np.meshgrid(*ends), axis=-1).reshape(8, 3)
