"""Identification: its speed beside NumPy's reader, and its accuracy."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import rbdlab as rb
from benchmarks.timing import fastest
from rbdlab import models

RUNS = 40


def recordings() -> None:
    print("| Recording at 1 kHz | MB | `load_recording` (s) | `np.loadtxt` (s) |", end="")
    print(" `identify`, first (s) | again (s) |\n| --- | ---: | ---: | ---: | ---: | ---: |")
    for model, seconds in (models.double_pendulum(), 10), (models.arm(), 60), (models.arm(), 600):
        t, q, tau, _ = rb.simulate_recording(model, np.arange(1000 * seconds) / 1000, coulomb=0.1)
        header = ["time", *(f"{x}_{joint}" for x in ("q", "tau") for joint in model.joint_names)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.csv")
            np.savetxt(path, np.column_stack((t, q, tau)), "%.9g", ",", header=",".join(header))
            cells = [
                path.stat().st_size / 1e6,
                fastest(partial(rb.load_recording, path, model), 2),
                fastest(partial(np.loadtxt, path, delimiter=","), 2),
                *(fastest(partial(rb.identify, model, t, q, tau), 1) for _ in range(2)),
            ]
        print(f"| {model.name}, {seconds} s |", " | ".join(f"{x:.3g}" for x in cells), "|")


def accuracy(
    label: str, model: rb.Model, hertz: float, rate: float, q_noise: float, share: float
) -> None:
    """Fifteen periods of the fastest sine, with drives and noise in proportion to the torque."""
    t, covered, errors = np.arange(int(15 / hertz * rate)) / rate, [], []
    other = rb.excitation(model, t[::10], 1, hertz, RUNS)
    size = rb.simulate_recording(model, t[::10], other, tau_noise=0).tau.std(axis=0)
    size += 0.02 * size.max()
    drives = {"rotor": 0.05 / other[2].std(), "viscous": 0.1 / other[1].std(), "coulomb": 0.1}
    drives = {kind: factor * size for kind, factor in drives.items()}
    true = np.concatenate([rb.inertial_parameters(model), *drives.values()])
    tau = rb.simulate_recording(model, t[::10], other, tau_noise=0, **drives).tau
    for seed in range(RUNS):
        motion = rb.excitation(model, t, 1, hertz, seed)
        noise = {"q_noise": q_noise, "tau_noise": share * size, "seed": seed}
        fit = rb.identify(model, *rb.simulate_recording(model, t, motion, **noise, **drives))
        covered.append(abs(fit.values - fit.base.K @ true) < 2 * fit.stderr)
        errors.append(np.linalg.norm(fit.predict(*other) - tau) / np.linalg.norm(tau))
    cells = f"{hertz:g} | {rate:g} | {q_noise:g} | {share:.0%}"
    print(f"| {label} | {cells} | {np.median(errors):.2%} | {np.mean(covered):.1%} |", flush=True)


def main() -> None:
    recordings()
    print(f"\n| {RUNS} simulated runs | Motion (Hz) | Samples (Hz) | Noise in q (rad) |", end="")
    print(" Noise in τ | Error on a new motion | Within 2 standard errors |")
    print("| --- |" + " ---: |" * 6)
    accuracy("Double pendulum", models.double_pendulum(), 1, 200, 1e-3, 0.05)
    accuracy("Double pendulum", models.double_pendulum(), 1, 200, 5e-2, 0.3)
    accuracy("Double pendulum", models.double_pendulum(), 1, 15, 1e-3, 0.05)
    accuracy(
        "Pendulum of 5 cm", models.double_pendulum(0.01, 0.005, 0.03, 0.02), 20, 3e3, 1e-3, 0.05
    )
    accuracy("Boom of 14 m", models.planar_arm([8, 6], [900, 400]), 0.05, 10, 1e-3, 0.02)
    accuracy("Six-joint arm", models.arm(), 0.7, 200, 1e-3, 0.05)


if __name__ == "__main__":
    main()
