import gc
import math
import pickle
import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest
from samples import close, every_joint

import rbdlab as rb
from rbdlab import models, se3
from rbdlab.compiled import graph, kernel, sine, single, structure
from rbdlab.compiled.batch import cores
from rbdlab.numerics.anynumber import solve

ARM = models.arm()


@pytest.fixture(params=[0, single.SMALL_BATCH], ids=["wide", "state by state"])
def fast(request, monkeypatch):
    monkeypatch.setattr(single, "SMALL_BATCH", request.param)
    return rb.compile(rb.inverse_dynamics, ARM)


def states(model, n, seed=0):
    rng = np.random.default_rng(seed)
    q = np.array([model.random_q(rng) for _ in range(n)]).reshape(n, model.nq)
    return q, *rng.normal(size=(2, n, model.nv))


def plain(*batch, function=rb.inverse_dynamics, model=ARM):
    return np.array([function(model, *state) for state in zip(*batch, strict=True)])


def numbers(result):
    return np.array(structure.flatten(result)[0], dtype=float)


@pytest.mark.parametrize(
    ("function", "count", "fixed"),
    [
        (rb.inverse_dynamics, 3, {"W_ext": {"tool": [1, 2, 3, 4, 5, 6]}}),
        (rb.forward_dynamics, 3, {}),
        (rb.rnea, 3, {}),
        (rb.mass_matrix, 1, {}),
        (rb.forward_kinematics, 1, {}),
        (rb.jacobian, 1, {"link": "tool", "frame": "aligned"}),
        (rb.center_of_mass, 1, {}),
        (rb.total_energy, 2, {}),
        (rb.momentum, 2, {}),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_the_librarys_functions_on_every_joint(function, count, fixed):
    model = every_joint(np.random.default_rng(0))
    compiled, batch = rb.compile(function, model, **fixed), states(model, 3)[:count]
    expected = function(model, *(x[2] for x in batch), **fixed)
    one, arrays = compiled(*(x[2] for x in batch)), []
    assert type(one) is type(expected)
    close(numbers(one), numbers(expected), 1e-11)
    structure.take_apart(compiled(*batch), arrays)
    close(numbers(tuple(x[2] for x in arrays)), numbers(expected), 1e-11)


@pytest.mark.parametrize(
    ("function", "count", "fixed"),
    [
        (rb.hybrid_dynamics, 4, {"prescribed": [1, 0, 0, 1, 0, 0]}),
        (rb.operational_space, 2, {"link": "tip"}),
        (rb.coriolis_matrix, 2, {}),
        (rb.regressor, 3, {}),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_the_larger_functions_on_an_arm(function, count, fixed):
    state = np.random.default_rng(3).normal(size=(count, 6))
    expected = numbers(function(ARM, *state, **fixed))
    close(numbers(rb.compile(function, ARM, **fixed)(*state)), expected, 1e-9)


def test_formulas_without_a_model():
    V = np.random.default_rng(0).normal(size=(20, 6)) * np.logspace(-12, -0.2, 20)[:, None]
    H = rb.compile(se3.exp, shapes={"V": 6})(V)
    close(H, [se3.exp(x) for x in V])
    close(rb.compile(se3.log, shapes={"H": (4, 4)})(H), V)


@pytest.mark.parametrize("n", [0, 1, 2, 7, 8, 9, 17])
def test_any_batch_size(fast, n):
    batch = states(ARM, n)
    assert fast(*batch).shape == (n, 6)
    close(fast(*batch), plain(*batch).reshape(n, 6))


@pytest.mark.parametrize("n", [1, 3, 8, 11, 16])
def test_any_length_of_row(n):
    x = np.random.default_rng(0).normal(size=(2, 13, n))
    result = rb.compile(lambda a, b: (a * b, a[::-1]), shapes={"a": n, "b": n})(*x)
    assert (result[0] == x[0] * x[1]).all() and (result[1] == x[0][:, ::-1]).all()


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        unaligned,
        lambda x: x[::-1].copy()[::-1],
        lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
        lambda x: np.repeat(x, 2, axis=0)[::2],
        lambda x: pickle.loads(pickle.dumps(x)),
        *(partial(np.array, dtype=kind) for kind in ("f2", "f4", ">f8", "i1", "i8", object)),
    ],
)
def test_any_stride_or_type(fast, convert):
    batch = np.random.default_rng(0).integers(-3, 4, size=(3, 11, 6)).astype(float)
    close(fast(*map(convert, batch)), plain(*batch))
    close(fast(*map(convert, batch[:, 0])), plain(*batch)[0])


@pytest.mark.parametrize("n", [1, 5])
def test_a_few_states_with_results_of_every_kind(monkeypatch, n):
    def f(x, k):
        return {"number": x[0, 1] * k, "more": (x.T, np.zeros(0), x[1] + k)}

    monkeypatch.setattr(single, "SMALL_BATCH", 10_000)
    compiled = rb.compile(f, shapes={"x": (2, 3), "k": ()})
    x, k = np.arange(6.0 * n).reshape(n, 2, 3), np.arange(2.0, n + 2)
    for arguments in (x, k), (x, 2.0), (x[0], k):
        found = compiled(*arguments)
        xs, ks = np.broadcast_to(arguments[0], x.shape), np.broadcast_to(arguments[1], n)
        assert found["number"].tolist() == (xs[:, 0, 1] * ks).tolist()
        assert found["more"][0].tolist() == xs.transpose(0, 2, 1).tolist()
        assert found["more"][1].shape == (n, 0)
        assert found["more"][2].tolist() == (xs[:, 1] + ks[:, None]).tolist()
    assert "_wide" not in vars(compiled)


def test_keywords_and_broadcasting(fast):
    q, qd, qdd = states(ARM, 4)
    close(fast(q[0], qdd=qdd[0], qd=qd[0]), plain(q, qd, qdd)[0])
    close(fast(q, qd[0], qdd), plain(q, qd[[0] * 4], qdd))
    close(fast(q[:, None], qd, qdd[0])[1, 2], rb.inverse_dynamics(ARM, q[1], qd[2], qdd[0]))


@pytest.mark.parametrize("shape", [(), (5,), (7,), (0,), (6, 5), (3, 7), (2, 3)])
def test_a_wrong_shape_is_an_error(fast, shape):
    with pytest.raises(ValueError, match=r"qd must have shape \(6,\), or \(N, 6\)"):
        fast(np.zeros(6), np.zeros(shape), np.zeros(6))


def test_other_wrong_calls(fast):
    x = np.zeros(6)
    with pytest.raises(ValueError, match="q has 3, qd has 4"):
        fast(np.zeros((3, 6)), np.zeros((4, 6)), x)
    with pytest.raises(TypeError, match="takes 3 arguments"):
        fast(x, x)
    with pytest.raises(TypeError, match="leave it out"):
        fast(ARM, x, x, x)
    for bad in x + 1j, None, ["a"] * 6:
        with pytest.raises(TypeError, match="qdd must hold real numbers"):
            fast(x, x, bad)
    with pytest.raises(rb.CompileError, match="pass link="):
        rb.compile(rb.jacobian, ARM)
    with pytest.raises(TypeError, match="a function and then"):
        rb.compile(ARM, rb.mass_matrix)


def test_a_nan_gives_nans_in_its_own_state_even_where_it_does_not_matter(fast):
    q, qd, qdd = states(ARM, 20)
    expected = plain(q, qd, qdd)
    q[11, 0] = expected[11] = np.nan  # the first joint is vertical: no torque depends on it
    np.testing.assert_allclose(fast(q, qd, qdd), expected, atol=1e-12)
    assert np.isnan(fast(q[11], qd[11], qdd[11])).all()


def test_sines_and_cosines_of_any_size():
    rng = np.random.default_rng(0)
    x = np.r_[
        rng.normal(size=5000) * np.logspace(-10, 20, 5000),
        rng.integers(-1e7, 1e7, 1000) * (np.pi / 2),
        np.arange(-40, 40) * (np.pi / 4),
        [sine.LARGEST, 1e300, 5e-324],
    ]
    both = rb.compile(lambda x: [np.sin(x), np.cos(x)], shapes={"x": ()})
    expected = [[math.sin(a), math.cos(a)] for a in x]
    np.testing.assert_allclose(both(x), expected, rtol=4.5e-16, atol=1e-26)
    np.testing.assert_allclose([both(a) for a in x], expected, rtol=4.5e-16, atol=1e-26)
    assert np.isnan(both(np.inf)).all()


def test_sines_of_sines_and_results_that_are_only_copied():
    def f(x):
        return [np.sin(np.cos(x[0]) * 3), np.cos(x[0]), x[1], -x[1], 2.5, 0, np.sin(x[1])]

    x = np.random.default_rng(0).normal(size=(9, 2))
    close(rb.compile(f, shapes={"x": 2})(x), list(map(f, x)))


def test_a_singular_model_names_the_joint():
    slider = rb.Link("slider", "hub", rb.joints.prismatic([1, 0, 0]), inertia=rb.inertia.point(1))
    model = rb.Model([rb.Link("hub", None, rb.joints.revolute()), slider])
    accelerate = rb.compile(rb.forward_dynamics, model)
    close(accelerate([0, 2], [0, 0], [4, 3]), [1, 3])
    with pytest.raises(rb.SingularError, match="joint 'hub' moves no mass"):
        accelerate([0, 0], [0, 0], [4, 3])
    with pytest.raises(rb.SingularError, match="(?s)joint 'hub' moves no mass.*number 2"):
        accelerate([[0, 1], [0, 2], [0, 0]], [0, 0], [4, 3])


def test_a_singular_pose_is_reported():
    task = rb.compile(
        rb.operational_space, models.planar_arm(), link="tip", directions=["vx", "vz"]
    )
    n = models.planar_arm().nv
    assert np.isfinite(task(np.ones(n), np.zeros(n))[0]).all()
    with pytest.raises(rb.SingularError, match="the pose is singular"):
        task(np.eye(n)[0], np.zeros(n))


def test_parameters_of_a_builder_and_symbols_of_a_model():
    import sympy

    m, l = sympy.symbols("m l", positive=True)
    by_builder = rb.compile(rb.inverse_dynamics, models.pendulum, parameters=["mass", "length"])
    by_symbols = rb.compile(rb.inverse_dynamics, models.pendulum(m, l), parameters={m: 1, l: 1})
    state = [0.3], [1.0], [2.0]
    expected = [rb.inverse_dynamics(models.pendulum(3, length), *state) for length in (1, 2)]
    close(by_builder(*state, mass=3), expected[0])
    close(by_builder(*state, 3, [1, 2]), expected)
    close(by_symbols(*state, m=3, l=[1, 2]), expected)
    with pytest.raises(ValueError, match="must not be negative"):
        by_builder(*state, mass=-1)
    with pytest.raises(ValueError, match="(?s)length must be positive.*number 1"):
        by_builder(*state, length=[1, 0])
    with pytest.raises(rb.CompileError, match="symbol . has no value"):
        rb.compile(rb.inverse_dynamics, models.pendulum(m, l))
    with pytest.raises(ValueError, match="no symbol 'mass'"):
        rb.compile(rb.inverse_dynamics, models.pendulum(), parameters=["mass"])


def test_another_mass_shares_the_machine_code_but_not_the_answer():
    state, light, heavy = np.ones((3, 6)), models.arm(payload=1.5), models.arm(payload=2.5)
    first, before = rb.compile(rb.inverse_dynamics, light), set(kernel._cache)
    second = rb.compile(rb.inverse_dynamics, heavy)
    assert set(kernel._cache) == before
    close(first(*state), rb.inverse_dynamics(light, *state))
    close(second(*state), rb.inverse_dynamics(heavy, *state))


def test_a_redefined_helper_is_never_stale():
    notebook = {"__name__": "__main__", "np": np}
    exec("def f(x):\n  y = np.zeros(1); y[0] = helper(x); return y", notebook)
    for helper, expected in ("x + 2", 7), ("x * 2", 10), ("x * 3", 15):
        exec(f"def helper(x): return {helper}", notebook)
        assert rb.compile(notebook["f"], shapes={"x": ()})(5) == expected


def test_code_outlives_its_place_in_the_cache(monkeypatch):
    monkeypatch.setattr(kernel, "CACHED_PROGRAMS", 2)
    powers = [rb.compile(lambda x, n=n: x**n, shapes={"x": ()}) for n in range(2, 7)]
    gc.collect()
    assert len(kernel._cache) == 2
    assert [power(2) for power in powers] == [4, 8, 16, 32, 64]


def test_a_compiled_function_can_be_recorded_copied_and_differentiated(fast):
    state = np.ones((3, 6))
    power = rb.compile(lambda model, q, qd, qdd: fast(q, qd, qdd) @ qd, ARM)
    close(power(*state), fast(*state).sum())
    close(rb.derivative(fast, "qdd")(*state), rb.mass_matrix(ARM, state[0]))
    close(pickle.loads(pickle.dumps(fast))(*state), fast(*state))
    poses = pickle.loads(pickle.dumps(rb.compile(rb.rnea, ARM)))
    close(poses(*state).tau, fast(*state))


def test_too_large_a_function_is_refused(monkeypatch):
    monkeypatch.setattr(graph, "MAX_OPERATIONS", 500)
    with pytest.raises(rb.CompileError, match="forward_dynamics .* more than 500 operations"):
        rb.compile(rb.forward_dynamics, ARM)


def test_a_large_batch_needs_little_memory_beyond_its_result(fast):
    x = np.random.default_rng(0).normal(size=(1_000_003, 6)).astype(np.float32)
    fast(x[:9], x[0], x[:9])
    tracemalloc.start()
    tau = fast(x, x[0], x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < tau.nbytes + 8e6 * cores()
    some = np.r_[0 : len(x) : 9973, -1]
    close(tau[some], plain(x[some], x[some * 0], x[some]), 1e-11)


@pytest.mark.parametrize("grid", [(700, 3, 500), (2, 3, 170_001)])
def test_a_grid_of_states_is_never_copied_whole(grid):
    a, b, c = (np.arange(4.0 * n).reshape(n, 4) for n in grid)
    a, b = a[:, None, None], b[:, None]
    total = rb.compile(
        lambda a, b, c: a[0] * b[1] + c[2], shapes=dict.fromkeys("abc", 4), threads=1
    )
    total(c[:9], c[:9], c[:9])
    tracemalloc.start()
    found = total(a, b, c)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < found.nbytes + 25e6
    assert (found == a[..., 0] * b[..., 1] + c[:, 2]).all()


def test_long_results(monkeypatch):
    def spread(x):
        return np.r_[np.zeros(300), np.zeros(900) + x, np.ones(20), [-x * x] * 20]

    compiled = rb.compile(spread, shapes={"x": ()})
    close(compiled(3.0), spread(3))
    close(compiled(np.arange(20)), list(map(spread, range(20))))
    monkeypatch.setattr(graph, "MAX_OPERATIONS", 500)
    with pytest.raises(rb.CompileError, match="returns more than 500 numbers"):
        rb.compile(spread, shapes={"x": ()})


def test_threads_share_a_function(fast):
    batches, results = [states(ARM, 50, seed) for seed in range(4)], {}

    def work(k):
        results[k] = [fast(*batches[k]) for _ in range(200)]

    threads = [threading.Thread(target=work, args=(k,)) for k in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    for k, batch in enumerate(batches):
        close(results[k] - plain(*batch), 0)


def test_single_calls_leak_nothing(fast):
    good, bad = np.ones((3, 6)), np.full((3, 6), np.nan)
    tracemalloc.start()
    for _ in range(2000):
        fast(*good), fast(*bad), fast(*good.tolist()), fast(good, good, good)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 20_000


def test_operation_counts():
    dense = rb.count_operations(lambda A, x: A @ x, shapes={"A": (6, 6), "x": 6})
    assert (dense.multiplications, dense.additions, dense.total) == (36, 30, 66)
    assert rb.count_operations(lambda x: np.sin(x) / (1 + x), shapes={"x": ()}) == (
        4,
        1,
        1,
        1,
        1,
        0,
    )
    a, b, c = (rb.count_operations(rb.inverse_dynamics, models.chain(n)).total for n in (6, 12, 18))
    assert c - b == pytest.approx(b - a, rel=0.05)


def test_counts_are_near_featherstones_rules_of_thumb():
    def via_mass_matrix(model, q, qd, tau):
        return solve(rb.mass_matrix(model, q), tau - rb.bias_torque(model, q, qd))

    def count(function, n, branches=1):
        return rb.count_operations(function, models.chain(n, branches)).total

    assert count(rb.inverse_dynamics, 6) == pytest.approx(200 * 6, rel=0.05)
    assert count(rb.forward_dynamics, 6) == pytest.approx(450 * 6, rel=0.05)
    assert count(via_mass_matrix, 3) < count(rb.forward_dynamics, 3)
    assert 1 < count(via_mass_matrix, 6) / count(rb.forward_dynamics, 6) < 1.2
    assert count(rb.mass_matrix, 20, branches=4) < count(rb.mass_matrix, 20) / 2
