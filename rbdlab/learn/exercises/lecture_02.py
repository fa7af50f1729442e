"""Lecture 02: twists as velocity fields, their sums, and ad. "adjoint" is in `core`."""

from rbdlab import se3
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.slips import ORDER, swap
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, ad, inv

READING = (2, "Reading the adjoint")
_ONLY_ROTATED = (
    "You only rotate the two halves of the twist. The new frame has another origin too, and v "
    "is the velocity of the body's point at the origin."
)


def _rotated(H: Array, V: Array) -> Array:
    return Ad(se3.pose(H[:3, :3])) @ V


hub_velocity = Problem(
    "hub_velocity",
    "Write `origin_velocity(H_s_b, V_s_s_b)`: the velocity of the origin of {b}, in {s}.",
    inputs=lambda draw: {"H_s_b": draw.pose(), "V_s_s_b": draw.vector(6)},
    answer=lambda H_s_b, V_s_s_b: se3.point_velocity(V_s_s_b, H_s_b[:3, 3]),
    what="velocity",
    reread=(2, "Body twist and spatial twist"),
    mistakes=[
        Mistake(
            "spatial v taken for the origin's velocity",
            "You return the v of the spatial twist. That is the velocity of the body's point that "
            "is passing through the origin of {s}, not of the body's own origin. What does "
            "turning add between the two?",
            lambda V_s_s_b: V_s_s_b[3:],
        ),
        Mistake(
            "spatial twist taken for a body twist",
            "You rotate v into {s}, as would be right for a body twist. This twist is in {s} "
            "already, but its v belongs to another point.",
            lambda H_s_b, V_s_s_b: H_s_b[:3, :3] @ V_s_s_b[3:],
        ),
        Mistake(
            "sign of the cross product",
            "Your cross product has the wrong sign. In the velocity of a point, which comes "
            "first, the angular velocity or the position?",
            lambda H_s_b, V_s_s_b: se3.point_velocity(V_s_s_b, -H_s_b[:3, 3]),
        ),
        Mistake(
            "in the body's axes",
            "That is the right velocity, but in the axes of {b}: the v of the body twist.",
            lambda H_s_b, V_s_s_b: (Ad(inv(H_s_b)) @ V_s_s_b)[3:],
        ),
    ],
)

docking_twist = Problem(
    "docking_twist",
    "Write `relative_twist(H_s_a, H_s_b, V_a_s_a, V_b_s_b)`: the twist of {b} relative to {a}, "
    "expressed in {a}.",
    inputs=lambda draw: {
        "H_s_a": draw.pose(),
        "H_s_b": draw.pose(),
        "V_a_s_a": draw.vector(6),
        "V_b_s_b": draw.vector(6),
    },
    answer=lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: Ad(inv(H_s_a) @ H_s_b) @ V_b_s_b - V_a_s_a,
    terms={"the pilot's own motion": lambda V_a_s_a: -V_a_s_a},
    what="twist",
    reread=(2, "Adding twists"),
    mistakes=[
        Mistake(
            "frames mixed",
            "You subtract twists that are expressed in different frames, one in {a} and one in "
            "{b}. Twists add only in a common frame.",
            lambda V_a_s_a, V_b_s_b: V_b_s_b - V_a_s_a,
        ),
        Mistake(
            "left in {s}",
            "That is the right motion, but expressed in {s}. The pilot wants it in {a}.",
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: Ad(H_s_b) @ V_b_s_b - Ad(H_s_a) @ V_a_s_a,
        ),
        Mistake(
            "left in {b}",
            "That is the right motion, but expressed in {b}. The pilot wants it in {a}.",
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: V_b_s_b - Ad(inv(H_s_b) @ H_s_a) @ V_a_s_a,
        ),
        Mistake(
            "relative pose inverted",
            "Your adjoint maps from {a} to {b}, but the twist that it meets is in {b}. Check that "
            "neighbouring indices cancel.",
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: Ad(inv(H_s_b) @ H_s_a) @ V_b_s_b - V_a_s_a,
            reread=READING,
        ),
        Mistake(
            "poses in the wrong order",
            "You multiply the two poses in the wrong order. Write out the indices of both "
            "factors: do the neighbours cancel?",
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: Ad(H_s_b @ inv(H_s_a)) @ V_b_s_b - V_a_s_a,
            reread=(0, "Indices that cancel"),
        ),
        Mistake(
            "transpose for inverse",
            "You undo an adjoint with its transpose. That works for a rotation, but not here.",
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: Ad(H_s_a).T @ Ad(H_s_b) @ V_b_s_b - V_a_s_a,
            reread=(2, "Composition and inverse"),
        ),
        Mistake(
            "only rotated",
            _ONLY_ROTATED,
            lambda H_s_a, H_s_b, V_a_s_a, V_b_s_b: _rotated(inv(H_s_a) @ H_s_b, V_b_s_b) - V_a_s_a,
            reread=READING,
        ),
    ],
)

twist_from_pinocchio = Problem(
    "twist_from_pinocchio",
    "Write `from_pinocchio(H_s_b, six_numbers)`: the spatial twist (ω, v), given the body twist "
    "in the order (v, ω).",
    inputs=lambda draw: {"H_s_b": draw.pose(), "six_numbers": draw.vector(6)},
    answer=lambda H_s_b, six_numbers: Ad(H_s_b) @ swap(six_numbers),
    what="twist",
    reread=(2, "Which half comes first"),
    mistakes=[
        Mistake(
            "never reordered",
            f"You hand (v, ω) to our adjoint, which takes the first half for ω. {ORDER}",
            lambda H_s_b, six_numbers: Ad(H_s_b) @ six_numbers,
        ),
        Mistake(
            "reordered too late",
            "You exchange the halves after the adjoint has acted. By then it has crossed the "
            "offset with v, taking it for ω.",
            lambda H_s_b, six_numbers: swap(Ad(H_s_b) @ six_numbers),
        ),
        Mistake(
            "all six reversed",
            "You reverse all six numbers, which also turns x, y, z into z, y, x within each half.",
            lambda H_s_b, six_numbers: Ad(H_s_b) @ six_numbers[::-1],
        ),
        Mistake(
            "frame not changed",
            "Your order is right, but this is still the body twist.",
            lambda six_numbers: swap(six_numbers),
        ),
        Mistake(
            "only rotated",
            _ONLY_ROTATED,
            lambda H_s_b, six_numbers: _rotated(H_s_b, swap(six_numbers)),
            reread=READING,
        ),
    ],
)

carried_twist_rate = Problem(
    "carried_twist_rate",
    "Write `carried_twist_rate(H_s_b, V_b_s_b, U_b, U_b_dot)`: the time derivative of "
    "`Ad(H_s_b) @ U_b`.",
    inputs=lambda draw: {
        "H_s_b": draw.pose(),
        "V_b_s_b": draw.vector(6),
        "U_b": draw.vector(6),
        "U_b_dot": draw.vector(6),
    },
    answer=lambda H_s_b, V_b_s_b, U_b, U_b_dot: Ad(H_s_b) @ (U_b_dot + ad(V_b_s_b) @ U_b),
    terms={"the motor's speeding up": lambda H_s_b, U_b_dot: Ad(H_s_b) @ U_b_dot},
    what="rate",
    reread=(2, "The derivative of the adjoint"),
    mistakes=[
        Mistake(
            "adjoint held constant",
            "You treat the adjoint as constant. The body moves, so even a motor at constant speed "
            "has a twist that changes in {s}.",
            lambda H_s_b, U_b_dot: Ad(H_s_b) @ U_b_dot,
        ),
        Mistake(
            "factors of ad exchanged",
            "Your term with `ad` has the wrong sign, as if its two twists were exchanged. Which "
            "of them moves the frame, and which is carried?",
            lambda H_s_b, V_b_s_b, U_b, U_b_dot: Ad(H_s_b) @ (U_b_dot + ad(U_b) @ V_b_s_b),
        ),
        Mistake(
            "ad on the wrong side",
            "Your `ad` of the body twist acts on a twist that is in {s} already. As in Ṙ = R ω̃, "
            "a body velocity has its own side.",
            lambda H_s_b, V_b_s_b, U_b, U_b_dot: (
                Ad(H_s_b) @ U_b_dot + ad(V_b_s_b) @ Ad(H_s_b) @ U_b
            ),
        ),
        Mistake(
            "left in {b}",
            "Both terms are there, but they are still expressed in {b}.",
            lambda V_b_s_b, U_b, U_b_dot: U_b_dot + ad(V_b_s_b) @ U_b,
        ),
    ],
)
