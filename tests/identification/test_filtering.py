"""The low-pass filter against SciPy's."""

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from rbdlab.identification.filtering import low_pass
from rbdlab.identification.smoothing import Clock


@pytest.mark.parametrize("cutoff", [2, 15, 49])
def test_low_pass_is_butterworth_both_ways_on_each_stretch(cutoff):
    t = np.r_[np.arange(1998), 3000 + np.arange(1500)] / 100
    x, clock = np.random.default_rng(0).normal(size=(len(t), 2)), Clock(t, np.array([0, 1998]))
    sections = butter(4, cutoff, fs=100, output="sos")
    expected = [sosfiltfilt(sections, x[s], 0, "even", 1400) for s in clock.stretches]
    np.testing.assert_allclose(low_pass(clock, x, cutoff), np.vstack(expected), atol=1e-8)
