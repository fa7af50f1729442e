"""Exercises that name the mistake, homework, and grading."""

from rbdlab.learn.checking import check
from rbdlab.learn.draw import Draw
from rbdlab.learn.feedback import Result
from rbdlab.learn.homework import Homework
from rbdlab.learn.packing import unpack
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.problem_set import ProblemSet

__all__ = ["Draw", "Homework", "Mistake", "Problem", "ProblemSet", "Result", "check", "unpack"]
