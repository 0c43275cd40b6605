"""Random numbers for kernels: Wang Yi's wyrand, whose whole state is one word that the caller carries."""

from typing import Any

import numpy as np

from motifmill.kernels.jit import high_product, i64, step, u64

_INCREMENT, _MASK = np.uint64(0xA0761D6478BD642F), np.uint64(0xE7037ED1A0B428DB)

# What a stream is for, so that no two uses of one seed share one.
REPLICA, PILOT, PROBE, SAMPLE = range(4)


def stream(seed: int, purpose: int, *numbers: int) -> Any:
    """A starting state that depends on its arguments alone."""
    return np.random.SeedSequence(seed, spawn_key=(purpose, *numbers)).generate_state(1, np.uint64)[0]


@step
def draw(state: int) -> tuple[int, int]:
    """The next state and 64 random bits."""
    state = u64(state) + _INCREMENT
    return state, high_product(state, state ^ _MASK) ^ state * (state ^ _MASK)


@step
def below(bits: int, bound: int) -> int:
    """A number from 0 to bound - 1, from the high end of 64 random bits."""
    return i64(high_product(u64(bits), u64(bound)))


@step
def uniform(bits: int) -> float:
    return (u64(bits) >> u64(11)) * 2.0**-53
