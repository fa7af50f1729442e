"""Lecture 00: reading poses and indices."""

import numpy as np

from rbdlab.framed import Pose, Twist
from rbdlab.learn.problem import Mistake, Problem

_REPORTED = np.array([0, 0.2, 0, 0.1, 0.5, -1])


def _columns(*axes: tuple[int, int, int]) -> np.ndarray:
    """The camera's pose with these three axes, right-handed or not."""
    return np.vstack([np.column_stack([*axes, (2, 0, 1)]), [0.0, 0, 0, 1]])


camera_pose = Problem(
    "camera_pose",
    "Give the 4×4 pose in {s} of a camera at (2, 0, 1) whose z axis is the −x, and whose x axis "
    "is the y, of {s}.",
    answer=_columns((0, 1, 0), (0, 0, -1), (-1, 0, 0)),
    what="pose",
    reread=(0, "Frames and poses"),
    mistakes=[
        Mistake(
            "axes as rows",
            "You wrote the camera's axes as rows. That describes the axes of {s} as the camera "
            "sees them. Where does each axis of {c} stand in its pose?",
            _columns((0, 0, -1), (1, 0, 0), (0, -1, 0)),
        ),
        Mistake(
            "left-handed frame",
            "Your frame is left-handed, a mirror image. Check that x × y gives z.",
            _columns((0, 1, 0), (0, 0, 1), (-1, 0, 0)),
        ),
        Mistake(
            "looking the other way",
            "Your camera looks away from the origin. Which column is its line of sight?",
            _columns((0, 1, 0), (0, 0, 1), (1, 0, 0)),
        ),
        Mistake(
            "not turned",
            "Your camera is in the right place, but its axes are still those of {s}. The first "
            "three columns say where its own axes point.",
            _columns((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        ),
    ],
)

label_a_twist = Problem(
    "label_a_twist",
    "Give the `rb.Twist` of a drone {d} as seen from a ferry {f}, in the coordinates of a camera "
    "{c}: ω = (0, 0.2, 0) and v = (0.1, 0.5, −1).",
    answer=Twist(_REPORTED, of="d", wrt="f", frame="c"),
    what="twist",
    reread=(0, "The three indices"),
    mistakes=[
        Mistake(
            "relative to and expressed in exchanged",
            "You exchanged “relative to” and “expressed in”. `wrt` is the observer who counts as "
            "being at rest, and `frame` only supplies the coordinates.",
            Twist(_REPORTED, of="d", wrt="c", frame="f"),
        ),
        Mistake(
            "relative to the sensor",
            "Your twist is relative to the camera. The camera does the measuring, but for whom "
            "would a drone that has landed be at rest?",
            Twist(_REPORTED, of="d", wrt="c", frame="c"),
        ),
        Mistake(
            "expressed in the observer's frame",
            "Your twist is expressed in the ferry's frame. “Relative to” and “expressed in” need "
            "not be the same frame: in whose coordinates are the numbers reported?",
            Twist(_REPORTED, of="d", wrt="f", frame="f"),
        ),
    ],
)

mug_in_gripper = Problem(
    "mug_in_gripper",
    "Write `mug_in_gripper(H_s_c, H_s_g, H_c_m)`: the `rb.Pose` of the mug {m} in the gripper {g}.",
    inputs=lambda draw: {
        "H_s_c": Pose(draw.pose(), of="c", wrt="s"),
        "H_s_g": Pose(draw.pose(), of="g", wrt="s"),
        "H_c_m": Pose(draw.pose(), of="m", wrt="c"),
    },
    answer=lambda H_s_c, H_s_g, H_c_m: H_s_g.inv() @ H_s_c @ H_c_m,
    what="pose",
    reread=(0, "Indices that cancel"),
    mistakes=[
        Mistake(
            "gripper in mug",
            "You found the pose of the gripper in the mug's frame. The frame that the numbers are "
            "written in is the first index of the name, and it should be g.",
            lambda H_s_c, H_s_g, H_c_m: (H_s_c @ H_c_m).inv() @ H_s_g,
        ),
        Mistake(
            "mug in space",
            "You found the mug in {s}, which is half the way. Which pose takes that into {g}?",
            lambda H_s_c, H_c_m: H_s_c @ H_c_m,
        ),
    ],
)
