"""`rb.check`, with answers written as students write them."""

import subprocess
import sys

import numpy as np
import pytest
import sympy as sp

import rbdlab as rb
from rbdlab import se3, so3
from rbdlab.learn import Draw, Mistake, Problem
from rbdlab.se3 import Ad, ad, inv


def named(problem, answer):
    result = rb.check(problem, answer)
    assert not result.passed
    return result.mistake and result.mistake.name


def my_adjoint(H):
    R, p = H[:3, :3], H[:3, 3]
    return np.block([[R, np.zeros((3, 3))], [np.cross(p, R.T).T, R]])


def my_rnea(weights, product=1, up=lambda H: Ad(inv(H)).T, g_sign=1):
    def rnea(model, q, qd, qdd):
        g = g_sign * np.r_[0, 0, 0, model.gravity]
        V, A, H_s, H, F = {-1: np.zeros(6)}, {-1: -g * (not weights)}, {-1: np.eye(4)}, {}, {-1: 0}
        for i, b in enumerate(model.bodies):
            H[i], S = b.pose_in_parent(q[b.q]), b.joint.S[:, 0]
            H_s[i] = H_s[b.parent] @ H[i]
            V[i] = Ad(inv(H[i])) @ V[b.parent] + S * qd[i]
            A[i] = Ad(inv(H[i])) @ A[b.parent] + S * qdd[i] + product * ad(V[i]) @ S * qd[i]
            F[i] = b.I @ (A[i] - weights * Ad(inv(H_s[i])) @ g) - ad(V[i]).T @ b.I @ V[i]
        for i, b in reversed(list(enumerate(model.bodies))):
            F[b.parent] = F[b.parent] + up(H[i]) @ F[i]
        return [b.joint.S[:, 0] @ F[i] for i, b in enumerate(model.bodies)]

    return rnea


def test_right_answers_pass_without_a_diagnosis():
    result = rb.check("adjoint", my_adjoint)
    assert result and result.diagnosis is None and result.notes == ()
    assert rb.check("adjoint", lambda H: sp.Matrix(my_adjoint(H)))
    assert rb.check("newton_euler", lambda I, V, Vd: (I @ Vd - se3.J(I @ V) @ V)[:, None])
    result.require()


@pytest.mark.parametrize("weights", [False, True])
def test_rnea_with_gravity_either_way(weights):
    assert rb.check("rnea", my_rnea(weights)).passed
    assert named("rnea", my_rnea(weights, g_sign=0)) == "no gravity"
    assert named("rnea", my_rnea(weights, g_sign=-1)) == "sign of gravity"
    assert "missing in the forward" in named("rnea", my_rnea(weights, product=0))
    assert "like twists" in named("rnea", my_rnea(weights, up=Ad))
    assert "not passed up" in named("rnea", my_rnea(weights, up=lambda H: np.zeros((6, 6))))
    assert named("rnea", my_rnea(weights, product=0.7)) is None


@pytest.mark.parametrize(
    ("name", "answer", "slip"),
    [
        ("adjoint", lambda H: Ad(H).T, "transpose"),
        ("adjoint", lambda H: Ad(inv(H)), "inverse"),
        ("adjoint", lambda H: -Ad(H), "sign"),
        ("adjoint", lambda H: Ad(se3.pose(H[:3, :3], -H[:3, 3])), "sign of the lower left block"),
        ("wrench_transform", lambda H, W: np.roll(se3.coAd(H) @ W, 3), "(v, ω) order"),
        ("newton_euler", lambda I, V, Vd: -ad(V).T @ I @ V, "term in Vd missing"),
        ("adjoint", lambda H: np.eye(6), None),
        ("newton_euler", lambda I, V, Vd: np.zeros(6), None),
    ],
)
def test_plain_slips(name, answer, slip):
    assert named(name, answer) == slip


def test_an_unknown_mistake_is_located_and_not_diagnosed():
    result = rb.check("adjoint", lambda H: Ad(se3.pose(H[:3, :3], 1.3 * H[:3, 3])))
    assert result.diagnosis is None and "Look at the lower left block;" in result.message


def unfinished(H):
    raise NotImplementedError


@pytest.mark.parametrize(
    "answer", [..., None, lambda H: ..., lambda H: None, unfinished, lambda H: H * ...]
)
def test_unsolved(answer):
    result = rb.check("adjoint", answer)
    assert (result.status, result.passed, result.diagnosis) == ("unsolved", False, None)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda H: H, "should be a matrix of shape 6×6, but it is a matrix of shape 4×4"),
        (lambda H: Ad(H) / 0, "NaN or infinity"),
        (lambda H: [[1, 2], [3]], "differ in length"),
        (lambda H: "Ad", "without quotes"),
        (lambda H: {"R": H}, "6×6"),
        (lambda H: object(), "found a `object`"),
        (lambda H: Ad(H) * 1j, "complex"),
        (lambda H: Ad(H) * sp.Symbol("x"), "still contains `x`"),
        (lambda R, p: R, "take the arguments `(H)`"),
        (np.eye(6), "without brackets"),
        (lambda H: sys.exit(), "SystemExit"),
        (lambda H: (lambda f: f(f))(lambda f: f(f)), "RecursionError"),
    ],
)
def test_friendly_lines(answer, words):
    result = rb.check("adjoint", answer)
    assert not result and result.diagnosis is None and words in result.message
    with pytest.raises(AssertionError, match="adjoint"):
        result.require()


def test_a_derivative_that_is_left_in_the_answer_is_named():
    theta = rb.lagrange.variables("theta")
    equation = theta.diff(rb.lagrange.t, 2) + sp.sin(theta)
    assert "still contains `thetadd`" in rb.check("bead_on_a_hoop", equation).message


def test_an_exception_points_at_the_students_line_not_the_librarys():
    def mine(H):
        return so3.tilde(H[:, 3])

    assert "in `mine`: `return so3.tilde(H[:, 3])`" in rb.check("adjoint", mine).message


def test_changing_the_inputs_or_reusing_the_output_fools_nobody():
    def cheat(H):
        H[:] = np.eye(4)
        return np.eye(6)

    def reuse(H, out=np.empty((6, 6))):  # noqa: B008
        out[:] = my_adjoint(H)
        return out

    result = rb.check("adjoint", cheat)
    assert not result and "writes into its argument `H`" in result.notes[0]
    assert rb.check("adjoint", reuse)


def test_calling_the_library_passes_with_a_note():
    alias = Ad
    result = rb.check("adjoint", lambda H: alias(H))
    assert result and "rbdlab.se3.Ad" in result.notes[0] and sys.getprofile() is None


def test_hand_rounding():
    problem = Problem("p", "", answer=[12.3456, -0.98765, 0.0])
    assert rb.check(problem, [12.3, -0.988, 0]) and rb.check(problem, (12.35, -0.99, 0))
    assert "keep more digits" in rb.check(problem, [12, -1, 0]).message
    assert not rb.check(problem, [12.3, -0.988, 0.1])
    assert rb.check(Problem("p", "", answer=0.1234), 0.12)
    assert not rb.check(Problem("p", "", answer=0.004), 0.0)
    assert not rb.check(Problem("count", "", answer=200), 201)


def test_degrees_in_the_result_and_in_an_input():
    assert named(Problem("p", "", answer=0.5, unit="rad"), 28.6) == "degrees"
    assert named(Problem("p", "", answer=0.5), 28.6) is None
    sine = Problem("p", "", given=lambda: {"phi": 30}, answer=lambda phi: np.sin(np.radians(phi)))
    assert named(sine, np.sin(30)) == "degrees"


def test_framed_answers():
    V = rb.Twist([1, 2, 3, 4, 5, 6], of="b", wrt="s", frame="b")
    problem = Problem("p", "", answer=V)
    assert rb.check(problem, V) and rb.check(Problem("p", "", answer=V.values), V)
    assert named(problem, rb.Twist(V.values, of="b", wrt="s", frame="s")) == "frame labels"
    assert "`rb.Twist`" in rb.check(problem, V.values).message
    assert "`rb.Twist`" in rb.check(problem, rb.Wrench(V.values, on="b", frame="b")).message


def test_expressions():
    problem = Problem(
        "p",
        "",
        symbols=lambda draw: {k: draw.number(0.5, 1.5) for k in ("m", "theta", "thetad")},
        answer=lambda m, theta, thetad: m * thetad**2 / 3 + np.cos(theta),
        terms={"the potential": lambda theta: np.cos(theta)},
    )
    m, t = sp.symbols("m t", positive=True)
    x = sp.Function("theta")(t)
    assert rb.check(problem, m * x.diff(t) ** 2 / 3 + 1 - 2 * sp.sin(x / 2) ** 2)
    for angle, rate in [("θ", "theta_dot"), (r"\theta", r"\dot{\theta}")]:
        assert rb.check(problem, 0.333 * m * sp.Symbol(rate) ** 2 + sp.cos(sp.Symbol(angle)))
    assert named(problem, m * x.diff(t) ** 2 / 3) == "the potential missing"
    assert "in terms of `m`, `theta`, `thetad`" in rb.check(problem, sp.Symbol("M")).message
    assert "only the side" in rb.check(problem, sp.Eq(m, 1)).message


def test_choices():
    wrong = Mistake("a", "Not a.", "a")
    problem = Problem(
        "p", "", choices=dict.fromkeys("abc", ""), answer=["b", "c"], mistakes=[wrong]
    )
    assert rb.check(problem, "C, b") and rb.check(problem, {"b", "(c)"})
    assert rb.check(problem, " A ").diagnosis == "Not a."
    assert rb.check(problem, "b").diagnosis is None
    assert [rb.check(problem, x).status for x in ("d", ..., "")] == [
        "unreadable",
        *["unsolved"] * 2,
    ]


def test_tuples_and_dicts():
    pair = Problem("p", "", answer=(np.array([1.0, 2]), np.array([300.0, 500])))
    assert rb.check(pair, [[1, 2], [300, 500]])
    assert named(pair, ([300, 500], [1, 2])) == "order"
    assert "Look at part 1" in rb.check(pair, ([1.2, 2], [300, 500])).message
    table = Problem("p", "", answer={"m": 2.0, "joint": "elbow"})
    assert rb.check(table, {"joint": " Elbow", "m": 2}) and not rb.check(table, {"m": 2})
    assert not rb.check(table, {"joint": "knee", "m": 2})


def test_the_students_text_stays_text():
    def rude(H):
        raise ValueError("<script>")

    assert "<script>" not in rb.check("adjoint", rude)._repr_html_()


def test_a_misspelt_name_is_an_error():
    with pytest.raises(ValueError, match="Did you mean 'adjoint'"):
        rb.check("adjiont", Ad)


def test_draws_never_change():
    """The first value is worked out from the definition, with `sha256sum`."""
    draw = Draw("term", "set", "ada")
    assert draw.integer(0, 999) == 897
    R = draw.rotation()
    assert np.allclose(R @ R.T, np.eye(3)) and rb.inertia.defect(draw.inertia()) is None


def test_a_check_loads_nothing_heavy():
    code = (
        "import sys, rbdlab as rb; rb.check('adjoint', rb.se3.Ad);"
        "print([m for m in sys.modules if m in ('sympy', 'scipy', 'IPython') or 'lecture_' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
