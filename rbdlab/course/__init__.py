"""Bringing the lectures to a student: a working copy, and JupyterLab on it."""
