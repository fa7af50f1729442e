"""The five formulas on which the course rests."""

from typing import Any

import numpy as np

from rbdlab import inertia, se3
from rbdlab.learn.draw import Draw
from rbdlab.learn.faulty_rnea import faulty_rnea
from rbdlab.learn.problem import Mistake, Problem, Reread
from rbdlab.learn.slips import ORDER, swap
from rbdlab.numerics.anynumber import Array, block
from rbdlab.se3 import O3, Ad, ad, coAd, inv
from rbdlab.so3 import tilde
from rbdlab.tree.rnea import rnea as reference

ADJOINT = (2, "The adjoint")
WRENCH = (4, "Transforming a wrench")
INERTIA = (5, "Transforming an inertia")
BODY_FRAME = (6, "The balance in the body frame")
ACCELERATION = (6, "Twist derivative and classical acceleration")
FORWARD, LOCAL = (9, "The forward pass"), (9, "The local pass")
BACKWARD, GRAVITY = (9, "The backward pass"), (9, "The gravity trick")


def _turn(H: Array) -> Array:
    return se3.pose(H[:3, :3])


def _shift(H: Array) -> Array:
    return se3.translation(H[:3, 3])


def _coupled(H: Array, coupling: Array) -> Array:
    return block(H[:3, :3], O3, coupling, H[:3, :3])


adjoint = Problem(
    "adjoint",
    "Write `adjoint(H)`: the 6×6 matrix that re-expresses a twist, given the 4×4 pose `H`.",
    inputs=lambda draw: {"H": draw.pose()},
    answer=lambda H: Ad(H),
    what="adjoint",
    instead_of=[Ad],
    reread=ADJOINT,
    mistakes=[
        Mistake(
            "coupling block in the wrong corner",
            "Your coupling block is in the wrong corner. That matrix moves wrenches, or twists "
            "in the order (v, ω). Here the angular part comes first: which of ω and v is the "
            "same wherever the origin lies?",
            lambda H: coAd(H),
        ),
        Mistake(
            "translation ignored",
            "Your adjoint only rotates: the translation is missing. The v of a twist is the "
            "velocity of the body's point at the frame's origin, so it changes when the origin "
            "moves.",
            lambda H: Ad(_turn(H)),
        ),
        Mistake(
            "rotation missing in the coupling block",
            "Your coupling block crosses the offset with an ω that is not yet rotated. The two "
            "factors of a cross product must be in the same axes.",
            lambda H: _coupled(H, tilde(H[:3, 3])),
        ),
        Mistake(
            "factors of the coupling block swapped",
            "Your coupling block has its two factors in the wrong order. In which frame's axes is "
            "the translation of `H` given, and is ω in those axes when it meets it?",
            lambda H: _coupled(H, H[:3, :3] @ tilde(H[:3, 3])),
        ),
        Mistake(
            "elementwise product",
            "Your coupling block multiplies two matrices entry by entry. In NumPy, the matrix "
            "product is `@`, not `*`.",
            lambda H: _coupled(H, tilde(H[:3, 3]) * H[:3, :3]),
        ),
        Mistake(
            "rotation transposed",
            "Your adjoint uses the transpose of the rotation, so it turns the components the "
            "wrong way.",
            lambda H: Ad(se3.pose(H[:3, :3].T, H[:3, 3])),
        ),
    ],
)

wrench_transform = Problem(
    "wrench_transform",
    "Write `wrench_transform(H_a_b, W_b)`: the wrench `W_b`, expressed in {a}.",
    inputs=lambda draw: {"H_a_b": draw.pose(), "W_b": draw.vector(6)},
    answer=lambda H_a_b, W_b: coAd(H_a_b) @ W_b,
    what="wrench",
    instead_of=[coAd],
    reread=WRENCH,
    mistakes=[
        Mistake(
            "wrench moved like a twist",
            "You move the wrench like a twist (or read it as (f, τ), which comes to the same). A "
            "wrench is a covector: it must change so that its power on any twist does not.",
            lambda H_a_b, W_b: Ad(H_a_b) @ W_b,
        ),
        Mistake(
            "transposed but not inverted",
            "You move the wrench the wrong way, from {a} to {b}: your adjoint is transposed, but "
            "that alone reverses the direction. Check that neighbouring indices cancel.",
            lambda H_a_b, W_b: Ad(H_a_b).T @ W_b,
        ),
        Mistake(
            "inverted but not transposed",
            "Your adjoint is inverted but no more, so it is still a map for twists, from {a} to "
            "{b}. Write down the power in both frames and see what acts on the wrench.",
            lambda H_a_b, W_b: Ad(inv(H_a_b)) @ W_b,
        ),
        Mistake(
            "lever arm missing",
            "You only rotate the wrench: the lever arm is missing. A force has another moment "
            "about another origin.",
            lambda H_a_b, W_b: coAd(_turn(H_a_b)) @ W_b,
        ),
        Mistake(
            "sign of the lever arm",
            "The moment of the force has the wrong sign. A lever arm points from the new origin "
            "to where the force acts, and comes first in the cross product.",
            lambda H_a_b, W_b: coAd(se3.pose(H_a_b[:3, :3], -H_a_b[:3, 3])) @ W_b,
        ),
        Mistake(
            "lever arm in other axes",
            "You cross the lever arm with a force that is in other axes. The translation in "
            "`H_a_b` is expressed in {a}.",
            lambda H_a_b, W_b: coAd(_turn(H_a_b) @ _shift(H_a_b)) @ W_b,
        ),
        Mistake(
            "lever arm in other axes",
            "You cross the lever arm with a force that is in other axes. The translation in "
            "`H_a_b` is expressed in {a}.",
            lambda H_a_b, W_b: swap(_coupled(H_a_b, tilde(H_a_b[:3, 3]))) @ W_b,
        ),
        Mistake(
            "rotation missing",
            "You shift the wrench to the new origin, but never rotate it into the axes of {a}.",
            lambda H_a_b, W_b: coAd(_shift(H_a_b)) @ W_b,
        ),
    ],
)


def _both_sides(A: Array, I: Array) -> Array:
    return A @ I @ A.T


def _steiner_only(H: Array, I: Array) -> Array:
    """The parallel-axis theorem, applied as if the centre of mass were at the origin of {b}."""
    return _both_sides(coAd(H), block(I[:3, :3], O3, O3, I[3:, 3:]))


_ONE_SIDE = (
    "You transform the inertia on one side only. It takes in a twist and gives out a momentum, "
    "and both of them change frame."
)
_SIMILARITY = (
    "You use a matrix on one side and its inverse on the other, as for a map from twists to "
    "twists, and the result is not symmetric. An inertia maps a twist to a momentum, a covector."
)

inertia_transform = Problem(
    "inertia_transform",
    "Write `inertia_transform(H_a_b, I_b)`: the generalized inertia `I_b`, expressed in {a}.",
    inputs=lambda draw: {"H_a_b": draw.pose(), "I_b": draw.inertia()},
    answer=lambda H_a_b, I_b: inertia.transform(H_a_b, I_b),
    what="inertia",
    instead_of=[inertia.transform],
    reread=INERTIA,
    mistakes=[
        Mistake(
            "pose inverted",
            "You move the inertia the wrong way, from {a} to {b}, as the inverse pose would. "
            "`I_b` needs a twist in {b}: which adjoint makes one from a twist in {a}?",
            lambda H_a_b, I_b: _both_sides(Ad(H_a_b).T, I_b),
        ),
        Mistake(
            "inertia moved like two twists",
            "You move both sides of the inertia like twists, which changes the kinetic energy. "
            "That is the rule for its inverse. Start from the energy, the same in both frames.",
            lambda H_a_b, I_b: _both_sides(Ad(H_a_b), I_b),
        ),
        Mistake(
            "transpose on the wrong side",
            "Your transpose is on the wrong side. The matrix to the right of `I_b` meets a "
            "twist, and the one to its left a momentum.",
            lambda H_a_b, I_b: _both_sides(Ad(inv(H_a_b)), I_b),
        ),
        Mistake("similarity", _SIMILARITY, lambda H_a_b, I_b: Ad(H_a_b) @ I_b @ Ad(inv(H_a_b))),
        Mistake("similarity", _SIMILARITY, lambda H_a_b, I_b: Ad(inv(H_a_b)) @ I_b @ Ad(H_a_b)),
        Mistake("similarity", _SIMILARITY, lambda H_a_b, I_b: coAd(H_a_b) @ I_b @ Ad(H_a_b).T),
        Mistake("one side only", _ONE_SIDE, lambda H_a_b, I_b: coAd(H_a_b) @ I_b),
        Mistake("one side only", _ONE_SIDE, lambda H_a_b, I_b: Ad(H_a_b) @ I_b),
        Mistake("one side only", _ONE_SIDE, lambda H_a_b, I_b: I_b @ Ad(inv(H_a_b))),
        Mistake(
            "reference point not moved",
            "You rotate the axes, but the inertia is still taken about the origin of {b}: the "
            "translation is missing.",
            lambda H_a_b, I_b: inertia.transform(_turn(H_a_b), I_b),
        ),
        Mistake(
            "axes not rotated",
            "You move the reference point, but the inertia is still in the axes of {b}: the "
            "rotation is missing.",
            lambda H_a_b, I_b: inertia.transform(_shift(H_a_b), I_b),
        ),
        Mistake(
            "parallel axes from the wrong point",
            "You use the parallel-axis theorem as if the centre of mass were at the origin of "
            "{b}. It is not: the off-diagonal blocks of `I_b` say where it is.",
            lambda H_a_b, I_b: _steiner_only(H_a_b, I_b),
        ),
    ],
)


def _newton_euler(I: Array, V: Array, Vd: Array) -> Array:
    return I @ Vd - ad(V).T @ I @ V


def _w_cross_v(V: Array) -> Array:
    return np.array([0, 0, 0, *np.cross(V[:3], V[3:])])


_AD_OF_TWISTS = (
    "You apply `ad` to the momentum as if it were a twist. A momentum is a covector, so a "
    "transpose is missing."
)

newton_euler = Problem(
    "newton_euler",
    "Write `newton_euler(I, V, Vd)`: the wrench that gives a body with the twist `V` the twist "
    "derivative `Vd`, all in a body frame whose origin need not be the centre of mass.",
    inputs=lambda draw: {"I": draw.inertia(), "V": draw.vector(6), "Vd": draw.vector(6)},
    answer=_newton_euler,
    what="wrench",
    reread=BODY_FRAME,
    mistakes=[
        Mistake(
            "velocity product missing",
            "The velocity-product (gyroscopic) term is missing. The body frame moves, so momentum "
            "changes even while its components in that frame stay the same.",
            lambda I, Vd: I @ Vd,
        ),
        Mistake(
            "sign of the velocity product",
            "Your velocity-product (gyroscopic) term has the wrong sign. Check on which side of "
            "the balance it stood before you solved for the wrench.",
            lambda I, V, Vd: I @ Vd + ad(V).T @ I @ V,
        ),
        Mistake("ad not transposed", _AD_OF_TWISTS, lambda I, V, Vd: I @ Vd - ad(V) @ I @ V),
        Mistake("ad not transposed", _AD_OF_TWISTS, lambda I, V, Vd: I @ Vd + ad(V) @ I @ V),
        Mistake(
            "inertia on the wrong side of ad",
            "Your velocity product applies the inertia last. What the moving frame carries along "
            "is the momentum, so form that first.",
            lambda I, V, Vd: I @ Vd - I @ ad(V).T @ V,
        ),
        Mistake(
            "Vd taken for the classical acceleration",
            "You read the linear part of `Vd` as the classical acceleration of the origin. It is "
            "the derivative of the twist's components, and the two differ by ω × v.",
            lambda I, V, Vd: _newton_euler(I, V, Vd - _w_cross_v(V)),
            reread=ACCELERATION,
        ),
        Mistake(
            "ω × v counted twice",
            "You turn `Vd` into a classical acceleration and also keep the whole velocity "
            "product, which counts ω × v twice.",
            lambda I, V, Vd: _newton_euler(I, V, Vd + _w_cross_v(V)),
            reread=ACCELERATION,
        ),
        Mistake(
            "v × p missing",
            "Your torque lacks the term that comes from the moving origin. It vanishes at the "
            "centre of mass, but this frame's origin is elsewhere.",
            lambda I, V, Vd: I @ Vd - ad(V * [1, 1, 1, 0, 0, 0]).T @ I @ V,
        ),
        Mistake(
            "centre of mass assumed at the origin",
            "You use the equations for a frame at the centre of mass. This frame's origin is "
            "elsewhere, and the off-diagonal blocks of `I` couple turning and translating.",
            lambda I, V, Vd: _newton_euler(block(I[:3, :3], O3, O3, I[3:, 3:]), V, Vd),
        ),
        Mistake(
            "(v, ω) order",
            f"Your `ad` is the one for twists with the linear part first. {ORDER}",
            lambda I, V, Vd: I @ Vd - swap(ad(swap(V))).T @ I @ V,
        ),
    ],
)


def _robot_in_motion(draw: Draw) -> dict[str, Any]:
    model = draw.tree()
    return {"model": model, **draw.state(model, "qd", "qdd")}


def _fault(
    name: str, diagnosis: str, reread: Reread, *faults: str, weights: bool = False
) -> Mistake:
    def torques(model: Any, q: Array, qd: Array, qdd: Array) -> Array:
        return faulty_rnea(model, q, qd, qdd, *faults, weights=weights)

    return Mistake(name, diagnosis, torques, reread=reread)


_LIKE_TWISTS = (
    "You move the children's wrenches to the parent like twists. Wrenches are covectors, and "
    "change frame by another matrix."
)

rnea = Problem(
    "rnea",
    "Write `rnea(model, q, qd, qdd)`: the joint torques that a tree of bodies needs for a motion.",
    inputs=_robot_in_motion,
    answer=lambda model, q, qd, qdd: reference(model, q, qd, qdd).tau,
    what="torque vector",
    instead_of=[reference],
    reread=(9, "Finding a fault"),
    trials=3,
    mistakes=[
        _fault(
            "no gravity",
            "Gravity is missing: these torques would do in orbit. Bring it in as each body's "
            "weight, or as an acceleration of the ground.",
            GRAVITY,
            "no_gravity",
        ),
        _fault(
            "sign of gravity",
            "Gravity has the wrong sign: your robot falls upward. In which direction must a lift "
            "accelerate for you to feel your weight?",
            GRAVITY,
            "gravity_sign",
        ),
        Mistake(
            "gravity counted twice",
            "Gravity is counted twice. Accelerate the ground or apply the weights, not both.",
            lambda model, q, qd, qdd: (
                reference(model.changed(gravity=2 * model.gravity), q, qd, qdd).tau
            ),
            reread=GRAVITY,
        ),
        _fault(
            "weights not rotated",
            "You apply gravity to each body in the world's components. Every wrench of the local "
            "pass is expressed in the body's own frame, and so must its weight be.",
            GRAVITY,
            "weight_unturned",
            weights=True,
        ),
        *(
            _fault("wrong weights", f"Your weights {how}.", LOCAL, fault, weights=True)
            for fault, how in (
                ("weight_turned_back", "are turned the wrong way, from the body's axes to {s}"),
                (
                    "weight_by_parent",
                    "are turned by each body's rotation in its parent, not in {s}",
                ),
                ("weight_at_origin", "act at the frames' origins, not at the centres of mass"),
            )
        ),
        _fault(
            "gravity in the angular half",
            f"Your ground has gravity in the angular half of its acceleration. {ORDER}",
            GRAVITY,
            "gravity_first",
        ),
        *(
            _fault(
                "tree taken for a chain",
                "You take body `i - 1` for the parent. That holds in a chain, but not after a "
                "branch.",
                FORWARD,
                "as_chain",
                *back,
            )
            for back in ((), ("parent_right",))
        ),
        _fault(
            "grandchildren left out",
            "Each parent gets what its children need for themselves, but not what they carry.",
            BACKWARD,
            "own_wrench",
        ),
        _fault(
            "velocity product missing in the forward pass",
            "The forward pass lacks its velocity-product term. A joint's axis rides on a moving "
            "body, so even a constant joint rate adds to the acceleration.",
            FORWARD,
            "no_joint_product",
        ),
        _fault(
            "sign of the velocity product in the forward pass",
            "The velocity product in your forward pass has the wrong sign. Exchanging the two "
            "twists in it has that effect.",
            FORWARD,
            "joint_product_sign",
        ),
        _fault(
            "velocity product missing in the local pass",
            "The local pass lacks its velocity-product (gyroscopic) term. A spinning body needs a "
            "wrench even when its twist is constant.",
            LOCAL,
            "no_body_product",
        ),
        _fault(
            "sign of the velocity product in the local pass",
            "The velocity-product (gyroscopic) term in your local pass has the wrong sign.",
            LOCAL,
            "body_product_sign",
        ),
        _fault(
            "both velocity products missing",
            "Your torques do not depend on `qd`. Both velocity-product terms are missing: the one "
            "in the forward pass and the one in the local pass.",
            FORWARD,
            "no_joint_product",
            "no_body_product",
        ),
        *(
            _fault("ad not transposed", f"In the local pass: {_AD_OF_TWISTS}", LOCAL, fault)
            for fault in ("ad_untransposed", "ad_of_twists")
        ),
        *(
            _fault(
                "pose inverted",
                "You move the parent's motion with the adjoint of the wrong pose. "
                "`pose_in_parent` is the child's pose in the parent: which way does its adjoint "
                "move a twist?",
                FORWARD,
                "pose_inverted",
                *back,
                weights=weights,
            )
            for back in ((), ("wrench_right",))
            for weights in (False, True)
        ),
        *(
            _fault(
                "parent's acceleration not transformed",
                "You add the parent's acceleration as it is, in the parent's frame. It must change "
                "frame just as the parent's twist does.",
                FORWARD,
                "acceleration_unmoved",
                weights=weights,
            )
            for weights in (False, True)
        ),
        _fault(
            "children's wrenches not passed up",
            "The children's wrenches are not passed up: each of your joints carries only its own "
            "body. It has to carry all that hangs beyond it. If you do pass them up, check that "
            "your loop gets to a body only after its children.",
            BACKWARD,
            "not_passed_up",
        ),
        _fault("children's wrenches moved like twists", _LIKE_TWISTS, BACKWARD, "like_twists"),
        _fault("children's wrenches moved like twists", _LIKE_TWISTS, BACKWARD, "like_twists_down"),
        _fault(
            "children's wrenches moved the wrong way",
            "You move the children's wrenches the wrong way, from the parent's frame to the "
            "child's. Check that neighbouring indices cancel.",
            BACKWARD,
            "wrench_inverted",
        ),
        _fault(
            "children's wrenches not transformed",
            "You add the children's wrenches as they are, each in its own frame. Only wrenches in "
            "one frame can be added.",
            BACKWARD,
            "wrench_unmoved",
        ),
        _fault(
            "sign of the children's wrenches",
            "You pass the children's wrenches up with the wrong sign. Does a parent's joint carry "
            "less, or more, for having a child?",
            BACKWARD,
            "wrench_subtracted",
        ),
        _fault(
            "only one child counted",
            "Where the tree branches, one child's wrench replaces another's. A parent carries all "
            "of its children.",
            BACKWARD,
            "one_child",
        ),
    ],
)
