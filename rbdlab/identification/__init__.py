"""Finds a robot's inertias and friction from a recording of its motion and torques.

columns        the regressor with friction and rotor inertia, and the parameters' names
base           the combinations of parameters that the torques depend on
smoothing      noisy samples as a curve that can be differentiated
filtering      low-pass filters for uneven time stamps, and the band that a motion fills
motion         a raw recording as q, qd and qdd
least_squares  estimates, their standard errors, and what the data leave open
fit            `identify`, which puts these together
result         the identified robot: its table, its predictions and their validation
experiment     motions that excite a robot, and simulated recordings of them
"""
