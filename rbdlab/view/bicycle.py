"""The bicycle of `rbdlab.bicycle`, seen by a camera that rides along: x is forward and z up."""

import numpy as np
from numpy.typing import ArrayLike

from rbdlab import bicycle, se3, so3
from rbdlab.view.colors import Color
from rbdlab.view.drawing import Floats
from rbdlab.view.scene import Scene
from rbdlab.view.series import over_time

FRONT, REAR, HEIGHT = (bicycle.EXAMPLE[x] for x in (bicycle.a, bicycle.b, bicycle.h))
WHEEL = 0.3
FALLEN = np.radians(80)


def draw_bicycle(
    scene: Scene,
    lean: ArrayLike,
    steer: ArrayLike = 0,
    color: Color = "body",
    opacity: float = 1.0,
) -> Floats:
    """The bicycle with P at the origin. Returns the pose of its axes i, j, k, at each time."""
    lean, steer = np.broadcast_arrays(np.atleast_1d(lean), steer)
    H = over_time(lambda lean: se3.pose(so3.rotation([1, 0, 0], np.pi + lean)), lean)
    fork = H @ over_time(
        lambda angle: se3.pose(so3.rotation([0, 0, 1], angle), [FRONT, 0, 0]), steer
    )
    hub, crank, saddle = [-REAR, 0, -WHEEL], [0.05, 0, -0.27], [-0.1, 0, -0.75]
    head, center = [FRONT, 0, -0.72], [0, 0, -HEIGHT]
    for start, end in (hub, crank), (hub, saddle), (crank, saddle), (crank, head), (saddle, head):
        scene.rod(start, end, color, radius=0.016, opacity=opacity, pose=H)
    scene.rod(saddle, center, color, radius=0.016, opacity=opacity, pose=H)
    scene.sphere(0.1, center, color, opacity=opacity, pose=H)
    for start, end in ([0, 0, -WHEEL], [0, 0, -0.9]), ([0, -0.22, -0.9], [0, 0.22, -0.9]):
        scene.rod(start, end, color, radius=0.016, opacity=opacity, pose=fork)
    turn = np.linspace(0, 2 * np.pi, 41)
    tyre = WHEEL * np.column_stack([np.sin(turn), 0 * turn, np.cos(turn) - 1])
    for pose in fork, H @ se3.translation([-REAR, 0, 0]):
        scene.line(tyre, color=color, width=2.5, opacity=opacity, pose=pose)
    return H[0] if len(H) == 1 else H


def draw_road(scene: Scene, t: Floats, U: ArrayLike, V: ArrayLike, r: ArrayLike) -> None:
    """Squares of 1 m and the track of P, which pass under a bicycle with these velocities."""

    def integral(rate: ArrayLike) -> Floats:
        rate = np.broadcast_to(rate, t.shape)
        return np.cumsum([0, *((rate[1:] + rate[:-1]) / 2 * np.diff(t))])

    heading = -integral(r)
    path = integral((np.asarray(U) - 1j * np.asarray(V)) * np.exp(1j * heading))
    track = np.column_stack([path.real, path.imag, 0 * t])
    H = over_time(lambda a, xi: se3.inv(se3.pose(so3.rotation([0, 0, 1], a), xi)), heading, track)
    x, y = (np.arange(np.floor(k.min()) - 3, k.max() + 4) for k in (path.real, path.imag))
    across = [[[k, y[0], 0], [k, y[-1], 0]] for k in x]
    along = [[[x[0], k, 0], [x[-1], k, 0]] for k in y]
    scene.camera(1.15, (0.1, 0, 0.45), azimuth=205, elevation=18, grid=False)
    scene.lines(across + along, width=0.4, opacity=0.5, pose=H)
    scene.line(track, color="velocity", width=0.7, pose=H)


def until_fallen(lean: Floats) -> Floats:
    """The lean, held from the moment at which the bicycle lies on the ground."""
    down = abs(lean) >= FALLEN
    return np.where(down.cumsum() > 0, FALLEN * np.sign(lean[down.argmax()]), lean)
