"""Scenes for notebooks: sliders that drive 3D pictures, numbers and plots. See docs/scenes.md."""

from rbdlab.view.colors import COLORS, gradient
from rbdlab.view.controls import angle, choice, slider, toggle
from rbdlab.view.listing import source
from rbdlab.view.posing import pose_robot
from rbdlab.view.scene import Scene
from rbdlab.view.series import over_time
from rbdlab.view.text import tex
from rbdlab.view.walkthrough import step_through
from rbdlab.view.widget import SceneWidget, interact, scenes, visualizer

__all__ = [
    "COLORS",
    "Scene",
    "SceneWidget",
    "angle",
    "choice",
    "gradient",
    "interact",
    "over_time",
    "pose_robot",
    "scenes",
    "slider",
    "source",
    "step_through",
    "tex",
    "toggle",
    "visualizer",
]
