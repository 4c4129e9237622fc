"""A seeded particle swarm over planes (w, b) with ‖w‖ = 1, stepped on pyswarms' backend."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from engine.core.arrays import Floats

# pyswarms reads this again for every object that it makes, so it stays set.
os.environ["LOG_CFG"] = str(Path(__file__).with_name("pyswarms_logging.yaml"))

from pyswarms import backend

_OPTIONS = {"w": 0.72, "c1": 1.49, "c2": 1.49}
_clamp = backend.VelocityHandler(strategy="unmodified")


def fly(
    rank: Callable[[Floats], Floats], features: int, particles: int, max_speed: float, seed: int
) -> Iterator[tuple[Floats, Floats]]:
    """Yield the positions (particles, features + 1) and the best so far, after each iteration.

    `rank` gives each position a finite cost, and lower is better. The data should be centred.
    """
    random = np.random.default_rng(seed)
    position = unit_normals(random.normal(size=(particles, features + 1)))
    position[:, -1] = random.uniform(-1, 1, particles)
    swarm = backend.Swarm(
        position=position, velocity=random.uniform(-max_speed, max_speed, position.shape), options=_OPTIONS
    )
    swarm.pbest_pos, swarm.pbest_cost = position, np.full(particles, np.inf)
    while True:
        swarm.current_cost = rank(swarm.position)
        swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
        swarm.best_pos = swarm.pbest_pos[swarm.pbest_cost.argmin()]
        yield swarm.position, swarm.best_pos
        _numpy.random = random
        swarm.velocity = backend.compute_velocity(swarm, (-max_speed, max_speed), _clamp)
        _numpy.random = np.random
        moved = backend.compute_position(swarm, None, None)
        # b is left as it is: scaled with w, it can run away step by step.
        swarm.position = np.column_stack([unit_normals(moved)[:, :-1], moved[:, -1]])


def unit_normals(planes: Floats) -> Floats:
    """The same planes, scaled to ‖w‖ = 1."""
    return planes / np.maximum(np.linalg.norm(planes[..., :-1], axis=-1, keepdims=True), 1e-300)


class _OwnRandom(threading.local):
    """numpy as pyswarms' operators see it: the same, except for this thread's own generator.

    Seeding the global generator would disturb the caller, and any other thread could disturb us.
    """

    random: object = np.random

    def __getattr__(self, name: str) -> object:
        return getattr(np, name)


_numpy = backend.operators.np = _OwnRandom()
