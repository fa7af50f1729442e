"""What lecture 10 says of locked and free joints, and of conditioning, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rbdlab as rb
from rbdlab import models


@pytest.mark.parametrize("elbow", [0, 0.8, np.arccos(-0.7 / 1.5)])
def test_the_inertia_behind_a_locked_and_a_free_elbow(elbow):
    two, q = models.planar_arm(lengths=(1, 0.7)), [0.3, elbow]
    assert_allclose(rb.mass_matrix(two, q)[0, 0], 4 / 3 + 0.49 / 3 + 0.7 * np.cos(elbow))
    assert_allclose(rb.aba(two, q, [1, 2], [3, 4]).D[0], 4 / 3 - 0.75 * np.cos(elbow) ** 2)


def test_a_quarter_of_a_hinged_rod_is_felt_across_it():
    hinge, rest = rb.joints.revolute([1, 2, 2]), [0, 0]
    rod = models.limb("rod", "hand", hinge, [0.1, 0.2, 0.3], 4, [0.2, 0.1, -0.2], radius=0)
    hand = rb.Link("hand", None, rb.joints.revolute(), inertia=rb.inertia.sphere(2, 0.1))
    I_A = rb.aba(rb.Model([hand, rod]), [0.4, 1.1], rest, rest).I_A[0]
    assert_allclose(np.linalg.eigvalsh(I_A[3:, 3:]), [3, 6, 6])


def test_the_condition_number_of_a_cut_rod_grows_like_the_fourth_power():
    rods = [models.planar_arm([1 / n] * n, [1 / n] * n) for n in (8, 16, 32)]
    kappa = [np.linalg.cond(rb.mass_matrix(rod, np.zeros(rod.nv))) for rod in rods]
    assert_allclose(np.diff(np.log2(kappa)), 4, atol=0.06)
