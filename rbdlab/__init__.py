"""Rigid-body dynamics in the notation of the lectures. Use it as `import rbdlab as rb`."""

from importlib import import_module
from typing import Any

from rbdlab import (
    constraints,
    conventions,
    inertia,
    linkages,
    models,
    point_mass,
    rigid_body,
    se3,
    shapes,
    so3,
)
from rbdlab.errors import FrameError, ModelError, ModelWarning, SimulationError, SingularError
from rbdlab.framed import Inertia, Momentum, Pose, Twist, Wrench
from rbdlab.tree import joints
from rbdlab.tree.aba import aba
from rbdlab.tree.assembly import assemble, assemble_acceleration, assemble_velocity, mobility
from rbdlab.tree.crba import crba
from rbdlab.tree.cuts import close_loop, loop_constraint, loop_gap
from rbdlab.tree.dh import from_dh
from rbdlab.tree.dynamics import (
    bias_torque,
    coriolis_matrix,
    forward_dynamics,
    gravity_torque,
    inverse_dynamics,
    mass_matrix,
)
from rbdlab.tree.hybrid import floating_inverse_dynamics, hybrid_dynamics
from rbdlab.tree.kinematics import forward_kinematics, jacobian, jacobian_rate
from rbdlab.tree.link import Link, Mimic
from rbdlab.tree.loops import loop_dynamics, loop_inverse_dynamics
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.operational import consistent_inverse, operational_space, task_jacobian
from rbdlab.tree.regressor import inertial_parameters, regressor
from rbdlab.tree.rnea import rnea
from rbdlab.tree.simulate import simulate
from rbdlab.tree.totals import (
    center_of_mass,
    kinetic_energy,
    momentum,
    potential_energy,
    total_energy,
    total_mass,
)

# Names whose modules load on first use, because they bring in large libraries.
_LAZY = {
    "base_parameters": "rbdlab.identification.base",
    "check": "rbdlab.learn",
    "compare_rnea": "rbdlab.learn.compare",
    "CompileError": "rbdlab.compiled.errors",
    "compile": "rbdlab.tree.compiling",
    "count_operations": "rbdlab.tree.compiling",
    "derivative": "rbdlab.compiled.derivative",
    "linearize": "rbdlab.tree.linearize",
    "excitation": "rbdlab.identification.experiment",
    "identify": "rbdlab.identification.fit",
    "load_recording": "rbdlab.files.recordings",
    "simulate_recording": "rbdlab.identification.experiment",
    "load_urdf": "rbdlab.files.urdf",
}
_LAZY_MODULES = (
    "bicycle",
    "lagrange",
    "view",
)


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return import_module(f"rbdlab.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'rbdlab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_LAZY[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY, *_LAZY_MODULES})
