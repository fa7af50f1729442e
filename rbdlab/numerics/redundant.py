"""Linear equations K x = r of which some may repeat the others, on any kind of number.

K is symmetric and positive, but may be singular. An equation that adds no more than `floor` to
the others is redundant. A `rank`, if known, says how many count in a pose that is not singular.
"""

import numpy as np

from rbdlab.errors import SingularError
from rbdlab.numerics.anynumber import (
    Array,
    Number,
    array,
    factorize,
    forbid,
    is_float,
    is_symbolic,
    solve,
    symmetric,
    where,
)

REGULAR = -1  # as a rank: no equation may be redundant, not even for an instant


def solve_redundant(K: Array, r: Array, floor: Number, rank: int | None = None) -> Array:
    """The shortest x with K x = r. If K falls short of its `rank`, x may be a longer one.

    Equations in symbols must be independent.

    >>> solve_redundant(np.array([[1.0, 1.0], [1.0, 1.0]]), np.array([2.0, 2.0]), 1e-12)
    array([1., 1.])
    """
    if rank == REGULAR:
        for pivot in _pivots(K):
            forbid(pivot <= floor, lambda: SingularError("an equation has become redundant"))
    if rank == REGULAR or is_symbolic(K):
        return solve(K, r)
    if _all_count(K, rank):
        T, weights, _ = _eliminate_in_order(K, floor)
        return T.T @ (np.diag(weights) @ (T @ r))
    if rank == 0 or not len(K):
        return np.zeros(r.shape)
    L, weights, gram = _peel(K, floor, rank or len(K))
    return L @ solve(gram, np.diag(weights) @ solve(gram, L.T @ r))


def lost_combinations(K: Array, floor: Number, rank: int) -> Array:
    """A matrix that keeps the combinations of equations that read 0 = 0, and drops the others.

    It is zero unless K falls short of its `rank`.

    >>> lost_combinations(np.array([[1.0, 1.0], [1.0, 1.0]]), 1e-12, rank=2)
    array([[ 0.5, -0.5],
           [-0.5,  0.5]])
    """
    if _all_count(K, rank):
        T, _, lost = _eliminate_in_order(K, floor)
        return T.T @ (np.diag(lost / (T * T).sum(axis=1)) @ T)
    if rank == 0:
        return np.zeros(K.shape)
    L, _, gram = _peel(K, floor, rank)
    kept = symmetric(L @ solve(gram, L.T))
    return (np.eye(len(K)) - kept) * where(kept.trace() < rank - 0.5, 1, 0)


def _all_count(K: Array, rank: int | None) -> bool:
    """Whether the only redundant equations are plain zeros, as those across a linkage's plane."""
    return rank is not None and sum(not (is_float(x) and x == 0) for x in K.diagonal()) <= rank


def _eliminate_in_order(K: Array, floor: Number) -> tuple[Array, Array, Array]:
    """T, for which T K Tᵀ is diagonal; that diagonal's inverse; and 1 for each lost equation.

    No equation is searched for. Recorded, this is several times shorter than with a search.
    """
    T, weights, lost = np.eye(len(K)), [], []
    for k in range(len(K)):
        counts = K[k, k] > floor * (T[k] @ T[k])
        weights.append(where(counts, 1, 0) / where(counts, K[k, k], 1))
        lost.append(where(counts, 0, 1))
        factors = K[k] * (np.arange(len(K)) > k) * weights[k]
        K, T = K - np.outer(factors, K[k]), T - np.outer(factors, T[k])
    return T, array(weights), array(lost)


def _peel(K: Array, floor: Number, rank: int) -> tuple[Array, Array, Array]:
    """K = L D Lᵀ, peeled off one equation at a time, always the one that says most.

    Returns L, the inverse of D's diagonal, and Lᵀ L with a 1 for each column that is empty.
    """
    columns, weights, spare = [], [], []
    for _ in range(rank):
        pivot, column = _largest(symmetric(K))
        counts = pivot > floor
        weights.append(where(counts, 1, 0) / where(counts, pivot, 1))
        columns.append(column * weights[-1])
        spare.append(where(counts, 0, 1))
        K = K - np.outer(columns[-1], column)
    L = array(columns).T
    return L, array(weights), L.T @ L + np.diag(array(spare))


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
