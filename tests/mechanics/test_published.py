"""Numbers from the docstrings of Modern Robotics 1.1.1 and the Robotics Toolbox's PUMA 560."""

import numpy as np
import pytest
from samples import close

import rbdlab as rb
from rbdlab import inertia, joints, se3, so3

pi = np.pi


def test_three_link_arm_of_modern_robotics():
    rows = [
        ([0, 0, 0.089159], 0, 3.7, [0.010267, 0.010267, 0.00666], [1, 0, 1, 0, 1, 0]),
        ([0.28, 0.13585, 0], pi / 2, 8.393, [0.22689, 0.22689, 0.0151074], [0, 1, 0, -0.089, 0, 0]),
        (
            [0, -0.1197, 0.395],
            0,
            2.275,
            [0.0494433, 0.0494433, 0.004095],
            [0, 1, 0, -0.089, 0, 0.425],
        ),
    ]
    links, H_s = [rb.Link("0"), rb.Link("tip", "3", origin=[0, 0, 0.14225])], np.eye(4)
    for i, (xi, angle, m, J, screw) in enumerate(rows):
        H = se3.pose(so3.rotation([0, 1, 0], angle), xi)
        H_s = H_s @ H
        point, axis, _ = se3.screw_axis(se3.Ad(se3.inv(H_s)) @ screw)
        I = inertia.from_com(m, [0, 0, 0], J)
        links.append(rb.Link(str(i + 1), str(i), joints.revolute(axis, point), H, I))
    model = rb.Model(links, gravity=[0, 0, -9.8])
    K = np.diag([2**0.5, 1, 1])  # the book's first screw has the length √2
    q, qd, qdd, W = K @ [0.1, 0.1, 0.1], K @ [0.1, 0.2, 0.3], K @ [2, 1.5, 1], {"tip": -np.ones(6)}
    M = [
        [22.5433380355, -0.3071467542, -0.0071842639],
        [-0.3071467542, 1.9685071663, 0.4321573683],
        [-0.0071842639, 0.4321573683, 0.1916308575],
    ]
    close(K @ rb.mass_matrix(model, q) @ K, M, 1e-9)
    for ours, published in [
        (rb.inverse_dynamics(model, q, qd, qdd, W), [74.6961615529, -33.0676601585, -3.2305731379]),
        (rb.inverse_dynamics(model, q, qd, qdd), [73.2866154746, -34.9253751308, -4.6229821379]),
        (rb.coriolis_matrix(model, q, qd) @ qd, [0.2645311805, -0.0550515683, -0.0068913201]),
        (rb.gravity_torque(model, q), [28.4033126182, -37.6409481718, -5.4415892000]),
        (rb.jacobian(model, q, "tip").T @ np.ones(6), [1.4095460783, 1.8577149723, 1.3924090000]),
    ]:
        close(K @ ours, published, 1e-9)
    qdd = rb.forward_dynamics(model, q, qd, np.linalg.solve(K, [0.5, 0.6, 0.7]), W)
    close(np.linalg.solve(K, qdd), [-0.9739290671, 25.5846678403, -32.9149921248], 1e-9)


QN, REST, ONES = [0, pi / 4, pi, 0, pi / 4, 0], [0] * 6, [1] * 6


@pytest.mark.parametrize(
    ("q", "qd", "qdd", "tau"),
    [
        (REST, REST, REST, [0, 37.4836666500, 0.2489287500, 0, 0, 0]),
        (QN, REST, REST, [0, 31.6398803784, 6.0351380230, 0, 0.0282528000, 0]),
        (
            QN,
            ONES,
            ONES,
            [1.1780065183, 35.4606149883, 6.0970639905, 0.0004754903, 0.0351141179, 0.0002165685],
        ),
        (
            [0.1, -0.4, 0.7, 1, -1.3, 0.5],
            [0.5, -0.6, 0.7, -0.8, 0.9, -1],
            [1, 2, -1.5, 0.5, -2.5, 3],
            [2.6014146871, 35.5868641293, -2.5920407674, -0.0045186314, 0.0253705504, 0.0001207068],
        ),
    ],
)
def test_puma_560(q, qd, qdd, tau):
    bodies = [
        (0, [0, 0, 0], [0, 0.35, 0]),
        (17.4, [-0.3638, 0.006, 0.2275], [0.13, 0.524, 0.539]),
        (4.8, [-0.0203, -0.0141, 0.07], [0.066, 0.086, 0.0125]),
        (0.82, [0, 0.019, 0], [0.0018, 0.0013, 0.0018]),
        (0.34, [0, 0, 0], [0.0003, 0.0004, 0.0003]),
        (0.09, [0, 0, 0.032], [0.00015, 0.00015, 0.00004]),
    ]
    puma = rb.from_dh(
        d=[0.67183, 0, 0.15005, 0.4318, 0, 0],
        a=[0, 0.4318, 0.0203, 0, 0, 0],
        alpha=[pi / 2, 0, -pi / 2, pi / 2, -pi / 2, 0],
        inertias=[inertia.from_com(*body) for body in bodies],
    )
    close(rb.inverse_dynamics(puma, q, qd, qdd), tau, 1e-9)
    close(rb.forward_dynamics(puma, q, qd, tau), qdd, 1e-5)
