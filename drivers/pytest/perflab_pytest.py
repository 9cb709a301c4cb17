"""Spares pytest-benchmark two seconds of every launch, which it spends on things besides measuring.

The lab knows the machine and the commit already. This also tells it whether the tests wait, since
those that do cannot be judged by CPU time.
"""

import os
import platform
import sys
from typing import Callable, Dict, Generator, List

import pytest

_waits: List[int] = []


def _waits_so_far() -> int:
    if sys.platform != "linux":
        return 0
    import resource

    return sum(
        resource.getrusage(who).ru_nvcsw for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )


def _timer_precision(timer: Callable[[], float]) -> float:
    """The clock's smallest step, from a thousand readings in place of a whole second's."""
    steps: List[float] = []
    while len(steps) < 1000:
        now = start = timer()
        while now <= start:
            now = timer()
        steps.append(now - start)
        if sum(steps[-5:]) > 0.01:
            break
    return min(steps)


def pytest_configure() -> None:
    fixture = sys.modules.get("pytest_benchmark.fixture")
    if hasattr(fixture, "compute_timer_precision"):
        setattr(fixture, "compute_timer_precision", _timer_precision)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_benchmark_generate_machine_info() -> Dict[str, object]:
    return {
        "node": platform.node(),
        "machine": platform.machine(),
        "system": platform.system(),
        "release": platform.release(),
        "python_implementation": platform.python_implementation(),
        "python_version": platform.python_version(),
        "python_compiler": platform.python_compiler(),
        "cpu": {"count": os.cpu_count()},
    }


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_benchmark_generate_commit_info() -> Dict[str, object]:
    return {"id": "unversioned", "dirty": False}


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call() -> Generator[None, object, None]:
    before = _waits_so_far()
    yield
    _waits.append(_waits_so_far() - before)


def pytest_unconfigure() -> None:
    # With xdist, other processes have run the tests.
    if _waits:
        print(f"\nperflab: waits in tests: {sum(_waits)}")
