"""Linear equations of which some may repeat the others, on any kind of number."""

import numpy as np

from rbdlab.errors import SingularError
from rbdlab.numerics.anynumber import (
    Array,
    Number,
    array,
    factorize,
    forbid,
    is_symbolic,
    solve,
    where,
)

REGULAR = -1  # as a rank: no equation may be redundant, so they need no sorting and K stays sparse


def solve_redundant(K: Array, r: Array, floor: Number, rank: int | None = None) -> Array:
    """The shortest x with K x = r, for a symmetric K that is positive but may be singular.

    K = L D Lᵀ is peeled off one equation at a time, always the one that says most. What is left
    after `rank` of them, or is no more than `floor`, is redundant. Symbols must be independent.

    >>> solve_redundant(np.array([[1.0, 1.0], [1.0, 1.0]]), np.array([2.0, 2.0]), 1e-12)
    array([1., 1.])
    """
    if rank == REGULAR:
        for pivot in _pivots(K):
            forbid(pivot <= floor, lambda: SingularError("an equation has become redundant"))
    if rank == REGULAR or is_symbolic(K):
        return solve(K, r)
    columns, weights, spare = [], [], []
    for _ in range(len(K) if rank is None else rank):
        pivot, column = _largest(K)
        counts = pivot > floor
        weights.append(where(counts, 1, 0) / where(counts, pivot, 1))
        columns.append(column * weights[-1])
        spare.append(where(counts, 0, 1))
        K = K - np.outer(columns[-1], column)
    if not columns:
        return np.zeros(r.shape)
    L = array(columns).T
    gram = L.T @ L + np.diag(array(spare))
    return L @ solve(gram, np.diag(array(weights)) @ solve(gram, L.T @ r))


def _pivots(K: Array) -> Array:
    try:
        return factorize(K).diagonal()
    except ZeroDivisionError:
        return np.zeros(1)


def _largest(K: Array) -> tuple[Number, Array]:
    """The largest entry of the diagonal, and its row."""
    pivot, row = K[0, 0], K[0]
    for k in range(1, len(K)):
        larger = K[k, k] > pivot
        pivot, row = where(larger, K[k, k], pivot), where(larger, K[k], row)
    return pivot, row
