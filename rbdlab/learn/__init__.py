"""Exercises that name the mistake, homework, and grading."""

from rbdlab.learn.checking import check
from rbdlab.learn.draw import Draw
from rbdlab.learn.feedback import Result
from rbdlab.learn.problem import Mistake, Problem

__all__ = ["Draw", "Mistake", "Problem", "Result", "check"]
