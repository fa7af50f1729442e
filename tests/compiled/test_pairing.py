"""Doing operations two at a time changes no result."""

import numpy as np
import pytest
from samples import close

import rbdlab as rb
from rbdlab.compiled import codegen


def limbs(seed, flaws):
    """Random arithmetic, done on each row with its own constants and signs, and a few flaws."""

    def function(x):
        own, ends = np.random.default_rng([seed, 1]), []
        for row in x:
            shared, values = np.random.default_rng(seed), [*row, x[0, 0], np.sin(row[0])]
            for _ in range(300):
                a, b, c = (values[k] for k in shared.integers(-min(len(values), 12), 0, 3))
                k, sign = own.uniform(-0.6, 0.6), own.choice([1, 1, 1, -1])
                options = a * k + b * 0.4, a * b * 0.3 - sign * c * k, 1 / (1 + a * a), (a - b) * k
                values.append(options[shared.integers(4)] + k * (own.random() < flaws))
            ends.append([*values[-12:], values[100]])
        return np.array(ends), np.sum(ends)

    return function


@pytest.mark.parametrize("seed", range(8))
def test_limbs_that_are_nearly_alike(seed):
    function, shape = limbs(seed, flaws=seed % 2 / 50), (2 + seed % 3, 4)
    compiled = rb.compile(function, shapes={"x": shape})
    assert codegen.generate(compiled.recording.program, 1).pairs
    x = np.random.default_rng(seed).uniform(-1, 1, shape)
    for found, expected in zip(compiled(x), function(x), strict=True):
        close(found, expected, 1e-12)


def test_steps_that_look_alike_but_follow_each_other():
    def function(x):
        a, b = x
        for _ in range(200):
            a, b = a * 0.6 - b * 0.8, a * 0.8 + b * 0.6
        return [a, b]

    close(rb.compile(function, shapes={"x": 2})([1.0, 2.0]), function([1.0, 2.0]))


def test_a_division_that_is_undone_is_not_done():
    def function(x, y):
        return [y * (x / y), (3 / -y) * y, -y / y, (x / y) * (y / x), y * (x / y) * (x / y)]

    shapes = {"x": (), "y": ()}
    close(rb.compile(function, shapes=shapes)(2, 5), function(2, 5))
    assert rb.count_operations(lambda x, y: function(x, y)[:3], shapes=shapes).total == 0
