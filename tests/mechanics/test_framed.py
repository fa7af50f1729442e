"""Quantities that know their frames."""

import operator

import numpy as np
import pytest
from samples import close, derivative, random_inertia, random_pose

import rbdlab as rb
from rbdlab import se3

rng = np.random.default_rng(0)
H = rb.Pose(random_pose(rng), of="b", wrt="s")
V = rb.Twist(rng.normal(size=6), of="b", wrt="s", frame="b")
W = rb.Wrench(rng.normal(size=6), on="b", frame="b")
I = rb.Inertia(random_inertia(rng), of="b", frame="b")
H_b_c = rb.Pose(random_pose(rng), of="c", wrt="b")
V_c = rb.Twist(rng.normal(size=6), of="c", wrt="b", frame="c")


def test_power_and_energy_are_the_same_in_every_frame():
    close(W.to(H) @ V.to(H), np.asarray(W) @ np.asarray(V))
    close(V @ W, W @ V)
    close((I.to(H) @ V.to(H)) @ V.to(H), (I @ V) @ V)
    close((I @ V).to(H), I.to(H) @ V.to(H))
    assert isinstance(I @ V, rb.Momentum)


def test_twists_add_and_reverse_as_the_poses_move():
    def body_twist(pose):
        return se3.untilde(se3.inv(pose(0)) @ derivative(pose))

    def b(t):
        return H @ rb.Pose(se3.exp(V * t), "b", "b")

    def c(t):
        return H_b_c @ rb.Pose(se3.exp(V_c * t), "c", "c")

    for total in V_c + V.to(H_b_c.inv()), V.to(H_b_c.inv()) + V_c:
        assert total.symbol == "V_c^{c,s}"
        close(total, body_twist(lambda t: np.asarray(b(t) @ c(t))), 1e-9)
    close(total - V_c, V.to(H_b_c.inv()))
    assert (-V).symbol == "V_s^{b,b}"
    close((-V).to(H), body_twist(lambda t: np.asarray(b(t).inv())), 1e-9)


def test_wrenches_and_inertias_add():
    close(W + np.float64(2) * W, 3 * np.asarray(W))
    both = I + rb.Inertia(random_inertia(rng), of="load", frame="b")
    assert (both @ V).symbol == "P^{b,b+load}"


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: V + V_c, r"mixes frames.*\.to\(H\), where H is H_c\^b"),
        (lambda: V + V, "minus sign"),
        (lambda: V + rb.Twist(V, "x", "y", "b"), "is missing"),
        (lambda: V + W, "means nothing"),
        (lambda: V @ V, "means nothing"),
        (lambda: H @ V, r"\.to\(H\)"),
        (lambda: V + np.ones(6), "np.asarray"),
        (lambda: V.to(H.inv()), r"use H\.inv\(\)"),
        (lambda: V.to(np.eye(4)), "no rb.Pose"),
        (lambda: H @ H, "Invert"),
        (lambda: H_b_c @ H, "Swap"),
        (lambda: W.to(H) @ V, "mixes frames"),
        (lambda: I.to(H) @ V, "mixes frames"),
        (lambda: W @ -V, "Use -V"),
        (lambda: W @ V_c.to(H_b_c), "mixes bodies"),
        (lambda: W + rb.Wrench(W, on="c", frame="b"), "mixes bodies"),
        (lambda: rb.Pose(np.eye(4), of=None, wrt="s"), "of= must be"),
    ],
)
def test_a_mismatch_says_what_would_fix_it(mistake, words):
    with pytest.raises(rb.FrameError, match=words):
        mistake()


def test_they_show_in_the_notation_and_names_stay_text():
    assert V._repr_latex_().startswith(r"$\displaystyle \mathcal{V}_{b}^{b,s} = \begin{pmatrix}")
    assert repr(I).startswith("I^{b,b} = [[")
    latex = rb.Wrench(W, on=r"left_hand}$<b>\href", frame="s")._repr_latex_()
    assert latex.count("$") == 2 and latex.count("{") == latex.count("}")
    assert "<" not in latex and r"\href" not in latex and r"\text{left}\_" in latex


def test_values_cannot_change_afterwards():
    numbers = np.ones(6)
    twist = rb.Twist(numbers, "b", "s", "b")
    numbers[0] = 5
    assert twist[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        twist.values[0] = 2
    with pytest.raises(ValueError, match="reflection"):
        rb.Pose(np.diag([1, 1, -1, 1]), "b", "s")


def test_sums_quotients_and_equality_keep_the_frames():
    W = rb.Wrench([1, 2, 3, 4, 5, 6], on="b", frame="c")
    assert sum([W, W, W]) / 2 == rb.Wrench([1.5, 3, 4.5, 6, 7.5, 9], on="b", frame="c")
    assert rb.Wrench(np.asarray(W), on="b", frame="s") != W
    assert len({W, W * 1, W * 2}) == 2


@pytest.mark.parametrize("mix", [operator.matmul, operator.add, operator.sub])
def test_plain_arrays_do_not_mix_with_framed_ones(mix):
    V = rb.Twist([1, 2, 3, 4, 5, 6], of="b", wrt="s", frame="b")
    for pair in (V, np.ones(6)), (np.ones(6), V):
        with pytest.raises(rb.FrameError, match="np.asarray"):
            mix(*pair)
