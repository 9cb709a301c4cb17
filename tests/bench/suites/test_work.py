"""The benchmarks of work.h for pytest-benchmark, in fewer steps since each takes longer."""

import array
import os

import pytest

LINKS = array.array("I", bytes(4 << 20))
# Filling all of it would take longer than measuring, so the cycle has one link in each cache line.
for line in range(1 << 16):
    LINKS[line * 16] = (line * 1664525 + 12345) % (1 << 16) * 16
COUNTS = [0] * 256
STATE = [0]


def multiply(steps):
    state = 1
    for _ in steps:
        state = (state * 1103 + 1) % 65521


def allocate(steps):
    for _ in steps:
        bytearray(100)


def chase(steps):
    state = STATE[0]
    for _ in steps:
        state = LINKS[state]
    STATE[0] = state


def tally(steps):
    for step in steps:
        COUNTS[step * 37 % 256] ^= 1


def suite():
    for at in range(int(os.environ.get("BENCHMARKS", "16"))):
        run = (multiply, allocate, chase, tally)[at % 4]
        slowed = at % 5 == 2
        tenths = 11 if slowed and "SLOW" in os.environ else 10
        steps = range((4, 20, 150, 1000)[at // 4 % 4] * tenths)
        yield pytest.param(run, steps, id=f"{'slowed' if slowed else 'same'}_{run.__name__}_{at}")


@pytest.mark.parametrize(("run", "steps"), list(suite()))
def test(benchmark, run, steps):
    benchmark(run, steps)
