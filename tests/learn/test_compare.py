"""A student's RNEA, right in many styles and wrong in many ways."""

from collections import namedtuple

import numpy as np
import pytest
from samples import close, every_joint, random_state

import rbdlab as rb
from rbdlab.learn import Draw
from rbdlab.learn.slips import swap
from rbdlab.se3 import Ad, ad, inv

STUDENT = """
def rnea(model, q, qd, qdd, W_ext={}):
    g = np.array([0, 0, 0, *model.gravity])
    H, W, tau, fall = {}, {}, np.zeros(model.nv), {-1: g}
    V, A = {-1: np.zeros(6)}, {-1: 0 * g if weights else -g}
    for i, body in enumerate(model.bodies):
        p, S = body.parent, body.joint.S
        H[i] = body.pose_in_parent(q[body.q])
        X, V_joint = Ad(inv(H[i])), S @ qd[body.v]
        V[i] = X @ V[p] + V_joint
        A[i] = X @ A[p] + S @ qdd[body.v] + ad(V[i]) @ V_joint
        fall[i] = X @ fall[p]
        load = weights * body.I @ fall[i] + W_ext.get(body.name, 0)
        W[i] = body.I @ A[i] - ad(V[i]).T @ body.I @ V[i] - load
    F = dict(W)
    for i, body in model.leaves_first():
        p = body.parent
        tau[body.v] += body.joint.S.T @ F[i]
        if p >= 0:
            F[p] = F[p] + Ad(inv(H[i])).T @ F[i]
    return locals()
"""
MODEL = Draw("compare").tree((-1, 0, 1, 1, 3))
STATE = tuple(Draw("compare").state(MODEL, "qd", "qdd").values())
both_ways = pytest.mark.parametrize("weights", [False, True])


def student(weights=False, *edits):
    code, names = STUDENT, {"np": np, "rb": rb, "Ad": Ad, "ad": ad, "inv": inv, "weights": weights}
    for old, new in edits:
        assert old in code
        code = code.replace(old, new)
    exec(code, names)
    return names["rnea"]


def compare(mine):
    return rb.compare_rnea(mine, MODEL, *STATE)


def place(found):
    return found.body, found.stage, found.quantity


@both_ways
@pytest.mark.parametrize("mimic", [False, True])
def test_right_work_passes_on_every_joint(weights, mimic):
    rng = np.random.default_rng(0)
    model = every_joint(rng, mimic)
    state, W_ext = random_state(model, rng), {"ball": rng.normal(size=6)}
    found = rb.compare_rnea(student(weights), model, *state, W_ext)
    assert found.passed and found.weights == weights and not found.notes
    assert {row.step.quantity for row in found.rows} == {"H", "V", "A", "W", "F", "tau"}
    assert rb.compare_rnea(rb.rnea, model, *state, W_ext)
    found = rb.compare_rnea(student(weights, ("S.T @ F", "S.T @ W")), model, *state, W_ext)
    assert found.quantity == "tau"


BACK = "Ad(inv(H[i])).T @ F[i]"
FAULTS = [
    (
        "= body.pose_in_parent(q[body.q])",
        "= inv(body.pose_in_parent(q[body.q]))",
        0,
        "H",
        "inverse",
    ),
    ("X @ V[p]", "V[p]", 1, "V", "not transformed"),
    ("X @ V[p]", "Ad(H[i]) @ V[p]", 1, "V", "wrong way"),
    (" + ad(V[i]) @ V_joint", "", 1, "A", "lacks the velocity product"),
    ("ad(V[i]) @ V_joint", "ad(V_joint) @ V[i]", 1, "A", "velocity product with the wrong sign"),
    (" - ad(V[i]).T @ body.I @ V[i]", "", 0, "W", "lacks the gyroscopic"),
    ("- ad(V[i]).T", "+ ad(V[i]).T", 0, "W", "gyroscopic term with the wrong sign"),
    ("*model.gravity", "0, 0, 0", 0, "W", "Gravity is missing"),
    ("X @ V[p]", "X @ V[i - 1]", 3, "V", "starts from body 2"),
    ("ad(V[i]) @ V_joint", "ad(V[p]) @ V_joint", 1, "A", "still in the parent's frame"),
    ("- ad(V[i]).T", "- ad(V[i])", 0, "W", "or without its transpose"),
    ("- ad(V[i]).T", "+ ad(V[i])", 1, "W", "lacks the transpose"),
    (BACK, "Ad(inv(H[i])).T @ W[i]", 1, "F", "not all that the child carries"),
    ("S.T @ F[i]", "S.T @ W[i]", 3, "tau", "own wrench alone"),
    (BACK, "0", 3, "F", "lacks the wrench of child 4"),
    (BACK, "F[i]", 3, "F", "not transformed"),
    (BACK, "Ad(H[i]) @ F[i]", 3, "F", "like a twist"),
    (BACK, "Ad(H[i]).T @ F[i]", 3, "F", "wrong way"),
    ("F[p] = F[p]", "F[p] = W[p]", 1, "F", "lacks the wrench of child 3"),
    ("tau[body.v] +=", "tau[body.v] -=", 4, "tau", "wrong sign"),
    ("- load", "- load * np.nan", 0, "W", "NaN"),
]


@both_ways
@pytest.mark.parametrize(("old", "new", "body", "quantity", "words"), FAULTS)
def test_a_fault_is_found_where_it_first_shows(weights, old, new, body, quantity, words):
    found = compare(student(weights, (old, new)))
    stage = {"W": "local", "F": "backward", "tau": "backward"}.get(quantity, "forward")
    assert place(found) == (body, stage, quantity)
    assert words in found.diagnosis and f"link{body}" in repr(found)


@pytest.mark.parametrize(
    ("weights", "old", "new", "quantity", "words"),
    [
        (False, "else -g", "else g", "A", "accelerates downward"),
        (True, "0 * g if", "-g if", "W", "twice"),
        (True, "@ fall[i]", "@ g", "W", "world's axes"),
        (False, "else -g", "else -np.roll(g, 3)", "A", "angular half"),
        (True, "@ fall[i]", "@ Ad(H[i]) @ g", "W", "turned the wrong way"),
        (True, "body.I @ fall[i]", "body.I[5, 5] * fall[i]", "W", "no torque"),
        (True, "- load", "+ load", "W", "the weight with the wrong sign"),
    ],
)
def test_faults_of_gravity(weights, old, new, quantity, words):
    found = compare(student(weights, (old, new)))
    assert (found.body, found.quantity) == (0, quantity) and words in found.diagnosis


def test_a_weight_turned_by_the_rotation_in_the_parent():
    found = compare(student(True, ("X @ fall[p]", "X @ g")))
    assert place(found) == (1, "local", "W") and "rotation in the parent" in found.diagnosis


def test_the_ground_taken_for_the_last_entry_of_a_list():
    found = compare(student(False, ("dict(W)", "list(W.values())"), ("p >= 0", "True")))
    assert place(found) == (4, "backward", "F") and "entry −1" in found.diagnosis


@pytest.mark.parametrize(
    ("weights", "old", "new", "words"),
    [
        (False, "body.parent", "i - 1", "`i - 1`"),
        (False, "S = body.parent", "S = i - 1", "`i - 1`"),
        (False, "else -g", "else -np.roll(g, 3)", "angular half"),
        (False, BACK, "Ad(inv(H[i])).T @ W[i]", "not what they carry"),
        (True, "X @ fall[p]", "X @ g", "rotation in its parent"),
        (True, "body.I @ fall[i]", "body.I[5, 5] * fall[i]", "origins"),
        (True, "@ fall[i]", "@ Ad(rb.forward_kinematics(model, q)[body.name]) @ g", "wrong way"),
    ],
)
def test_the_check_names_these_from_the_torques_alone(weights, old, new, words):
    mine = student(weights, (old, new))
    assert words in rb.check("rnea", lambda *state: mine(*state)["tau"]).diagnosis


def test_yours_and_the_right_value_are_both_given():
    right = rb.rnea(MODEL, *STATE).V
    found = compare({"V": {i: swap(V) for i, V in right.items()}})
    close(found.yours, swap(right[0]))
    close(found.right, right[0])
    assert "exchanged" in found.diagnosis and not found


ZERO = np.zeros(6)
LAYOUTS = {
    "list": list,
    "nested lists": lambda x: np.array(x).tolist(),
    "rows": np.array,
    "columns": np.transpose,
    "column vectors": lambda x: [v[:, None] for v in x],
    "ground first": lambda x: [ZERO, *x],
    "ground last": lambda x: [*x, ZERO],
    "columns with the ground first": lambda x: np.transpose([ZERO, *x]),
    "from 1": lambda x: dict(enumerate(x, 1)),
    "from 1 with the ground": lambda x: dict(enumerate([ZERO, *x])),
    "by name": lambda x: {f"link{i}": v for i, v in enumerate(x)},
    "unfinished": lambda x: [None, *x[1:4], ...],
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_the_same_verdict(layout):
    right = rb.rnea(MODEL, *STATE)
    V, A = ([x[i] for i in range(5)] for x in (right.V, right.A))
    assert compare({"V": layout(V), "Vdot": layout(A)})
    A[2] = A[2] + 1e-3
    assert place(compare({"v": layout(V), "A": layout(A)})) == (2, "forward", "A")


def test_torques_alone_and_other_containers():
    tau = rb.inverse_dynamics(MODEL, *STATE)
    for mine in tau, list(tau), tau[:, None], {"tau": dict(enumerate(tau))}:
        assert compare(mine)
    assert compare(namedtuple("Mine", "tau other")(tau, "anything"))
    assert place(compare(tau + [0, 1, 1, 0, 0])) == (2, "backward", "tau")


def test_one_list_may_serve_as_both_wrenches():
    shared = ("F = dict(W)", "F = W")
    assert compare(student(False, shared))
    assert compare({"W": student(False, shared)(MODEL, *STATE)["W"]})
    assert place(compare(student(False, shared, (BACK, "F[i]")))) == (3, "backward", "F")


def test_weights_may_come_in_the_backward_pass():
    late = ("- load", ""), ("dict(W)", "{i: W[i] - model.bodies[i].I @ fall[i] for i in W}")
    assert compare(student(True, *late))
    assert place(compare(student(True, *late, (BACK, "F[i]")))) == (3, "backward", "F")


def test_what_cannot_be_compared_never_passes():
    V = rb.rnea(MODEL, *STATE).V
    for nothing in None, {}, {"V": {}}, {"speed": V}, lambda *_: ...:
        assert compare(nothing).status == "unsolved"
    for flawed in {"V": V, "A": [ZERO] * 3}, {"V": "text"}, {"V": 3}, (V, V), {"V": {9: ZERO}}:
        assert compare(flawed).status == "unreadable"


def test_a_state_at_rest_is_said_to_prove_little():
    found = rb.compare_rnea(student(), MODEL, STATE[0], np.zeros(5), STATE[2])
    assert found and "`qd` zero" in found.notes[0]
