"""Two recordings of DFKI's double pendulum (design A.0), against its published parameters.

Wiebe, Kumar, Shala, Vyas, Javadi and Kirchner, IEEE Robotics & Automation Magazine 31(2), 2024.
"""

from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

import rbdlab as rb

DATA = Path(__file__).parents[3] / "shared/data/double_pendulum"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the measured double pendulum")


def below_4_hz(x):
    return sosfiltfilt(butter(4, 4, fs=500, output="sos"), x, axis=0)[250:-250]


@pytest.mark.parametrize("with_qd", [True, False])
@pytest.mark.parametrize(("fitted", "other", "percent"), [("03", "05", 32), ("05", "03", 16)])
def test_the_defaults_match_a_fit_with_the_best_cutoff(fitted, other, percent, with_qd):
    model = rb.load_urdf(DATA / "double_pendulum.urdf")
    first, second = (
        rb.load_recording(DATA / f"trajectory_{n}.csv", model) for n in (fitted, other)
    )
    fit = rb.identify(model, first.t, first.q, first.tau, first.qd if with_qd else None)
    found = [fit[f"{kind}[{link}_link]"] for kind in ("mz", "Jyy") for link in ("upper", "lower")]
    assert found == pytest.approx([-0.34912, -0.11106, 0.11116, 0.02346], rel=0.1)

    t, q, tau, qd = second
    error = below_4_hz(fit.predict(q, qd, np.gradient(qd, t, axis=0)) - tau)
    assert round(100 * np.linalg.norm(error) / np.linalg.norm(below_4_hz(tau))) <= percent
    assert round(100 * fit.validate(*second, cutoff=4).error) <= percent
