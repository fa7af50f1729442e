"""Lecture 12: counting and compiling."""

import numpy as np

from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array

product_cost = Problem(
    "product_cost",
    "Write `product_cost(m, n, p)`: the operations in the product of an m×n and an n×p matrix.",
    inputs=lambda draw: dict(zip("mnp", draw.shuffled([3, 4, 5, 6, 7]), strict=False)),
    answer=lambda m, n, p: m * p * (2 * n - 1),
    what="count",
    reread=(12, "Numbers that take notes"),
    mistakes=[
        Mistake(
            "additions left out",
            "You count the multiplications alone. The products must also be added up.",
            lambda m, n, p: m * n * p,
        ),
        Mistake(
            "one addition too many",
            "You count an addition for every product. How many additions join n terms?",
            lambda m, n, p: 2 * m * n * p,
        ),
        Mistake(
            "one column only",
            "That is the cost of one column of the result. How many columns does it have?",
            lambda m, n: m * (2 * n - 1),
        ),
        Mistake(
            "sizes exchanged",
            "Your dot products have the wrong length. Which size do the two matrices share, and "
            "which two does the result have?",
            lambda m, n, p: m * n * (2 * p - 1),
        ),
    ],
)


def _depths(parents: list[int]) -> list[int]:
    depth = {-1: 0}
    for i, parent in enumerate(parents):
        depth[i] = depth[parent] + 1
    return list(depth.values())[1:]


def _parents(draw: Draw) -> dict[str, object]:
    more = [draw.integer(0, i - 1) for i in range(5, 7 + draw.trial)]
    return {"parents": [-1, 0, 1, 1, 2, *more]}


nonzero_entries = Problem(
    "nonzero_entries",
    "Write `nonzero_entries(parents)`: how many entries of a tree's mass matrix can be nonzero.",
    inputs=_parents,
    answer=lambda parents: 2 * sum(_depths(parents)) - len(parents),
    what="count",
    reread=(12, "What the three algorithms cost"),
    mistakes=[
        Mistake(
            "one triangle only",
            "You count each pair of joints once. M is symmetric: where else does the pair appear?",
            lambda parents: sum(_depths(parents)),
        ),
        Mistake(
            "diagonal counted twice",
            "You double every entry that CRBA visits. Which of them are their own mirror image?",
            lambda parents: 2 * sum(_depths(parents)),
        ),
        Mistake(
            "diagonal left out",
            "You count the pairs of different joints. Does a joint feel its own acceleration?",
            lambda parents: 2 * (sum(_depths(parents)) - len(parents)),
        ),
        Mistake(
            "only neighbours coupled",
            "You couple a joint with its parent alone. When joint i accelerates, which joints "
            "feel the wrench on its way to the ground?",
            lambda parents: 3 * len(parents) - 2,
        ),
        Mistake(
            "branches ignored",
            "That is all n² entries, as in a chain. Does a joint on one branch feel the "
            "acceleration of a joint on another?",
            lambda parents: len(parents) ** 2,
        ),
    ],
)

end_stop = Problem(
    "end_stop",
    "Write `end_stop(q)`, without an `if`: springs of 100 N m/rad that act beyond ±1 rad.",
    inputs=lambda draw: {
        "q": np.array(
            draw.shuffled([draw.number(1.1, 2), -draw.number(1.1, 2), draw.signed(0.2, 0.9)])
        )
    },
    answer=lambda q: -100 * (q - np.clip(q, -1, 1)),
    what="torque",
    reread=(12, "What cannot be recorded"),
    mistakes=[
        Mistake(
            "stretch measured from zero",
            "Your torque jumps to 100 N m as the joint touches the stop. From where is the "
            "spring's stretch measured?",
            lambda q: -100 * q * (abs(q) > 1),
        ),
        Mistake(
            "lower stop missing",
            "Your joints are stopped at +1 rad, and pass freely through −1 rad.",
            lambda q: -100 * np.maximum(q - 1, 0),
        ),
        Mistake(
            "both stops push one way",
            "Your upper stop is right. Which way must the spring push a joint below −1 rad?",
            lambda q: -100 * np.maximum(abs(q) - 1, 0),
        ),
        Mistake(
            "lower stop measured from the upper",
            "Below −1 rad you still measure the stretch from +1 rad. Which stop is touched there?",
            lambda q: -100 * (q - 1) * (abs(q) > 1),
        ),
    ],
)


def _state_matrix(by_q: Array, by_qd: Array) -> Array:
    return np.block([[np.zeros_like(by_q), np.eye(len(by_q))], [by_q, by_qd]])


state_matrix = Problem(
    "state_matrix",
    "Write `state_matrix(M, K, D)`: the A of the linearized equation of motion.",
    inputs=lambda draw: {
        "M": draw.rotational_inertia(),
        "K": draw.vector(9).reshape(3, 3),
        "D": draw.vector(9).reshape(3, 3),
    },
    answer=lambda M, K, D: _state_matrix(-np.linalg.inv(M) @ K, -np.linalg.inv(M) @ D),
    what="matrix",
    reread=(12, "Linearization"),
    mistakes=[
        Mistake(
            "terms not moved across",
            "Your lower blocks have the wrong sign. K δq and D δq̇ stand beside M δq̈: what happens "
            "to them when you solve for δq̈?",
            lambda M, K, D: _state_matrix(np.linalg.inv(M) @ K, np.linalg.inv(M) @ D),
        ),
        Mistake(
            "mass matrix left out",
            "Your lower blocks give torques. What turns a torque into an acceleration?",
            lambda K, D: _state_matrix(-K, -D),
        ),
        Mistake(
            "inverse on the wrong side",
            "You compute K M⁻¹. From which side must you multiply M δq̈ to leave δq̈ alone?",
            lambda M, K, D: _state_matrix(-K @ np.linalg.inv(M), -D @ np.linalg.inv(M)),
        ),
        Mistake(
            "springs and dampers exchanged",
            "Your lower blocks have changed places. Which half of x does K multiply?",
            lambda M, K, D: _state_matrix(-np.linalg.inv(M) @ D, -np.linalg.inv(M) @ K),
        ),
        Mistake(
            "product entry by entry",
            "`*` multiplies entry by entry. The product of two matrices is `@`.",
            lambda M, K, D: _state_matrix(-np.linalg.inv(M) * K, -np.linalg.inv(M) * D),
        ),
        Mistake(
            "division entry by entry",
            "`K / M` divides entry by entry. You need M⁻¹ K, which is `np.linalg.solve(M, K)`.",
            lambda M, K, D: _state_matrix(-K / M, -D / M),
        ),
    ],
)
