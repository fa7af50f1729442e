"""Arithmetic on any kind of number, checks of input, and integration over time."""
