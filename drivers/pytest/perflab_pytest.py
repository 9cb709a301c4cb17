"""Spares pytest-benchmark two seconds of every launch, which it spends on things besides measuring.

The lab knows the machine and the commit already. This also tells it whether the tests wait, since
those that do cannot be judged by CPU time.

If PERFLAB_PROFILE names a path, PERFLAB_BENCHMARK runs under cProfile, whose files go beside that.
"""

import cProfile
import os
import platform
import sys
from types import CodeType
from typing import Any, Callable, Dict, Generator, List, Tuple, Union

import pytest

_waits: List[int] = []
_profile: Any = cProfile.Profile()  # Its stubs lack getstats.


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


def _profile_timed_loops(fixture_class: Any) -> None:
    make_runner = fixture_class._make_runner

    def make_profiled_runner(fixture: Any, *arguments: Any) -> Any:
        runner = make_runner(fixture, *arguments)
        # A launch may select more tests than were asked for.
        if not os.environ["PERFLAB_BENCHMARK"].endswith(fixture.name):
            return runner
        return lambda *more: _profile.runcall(runner, *more)

    fixture_class._make_runner = make_profiled_runner


def _place_of(code: Union[CodeType, str]) -> Tuple[str, str, int]:
    """A function's name, file and first line. cProfile gives a built-in one as text."""
    if isinstance(code, str):
        return code, "???", 0
    module = os.path.splitext(os.path.basename(code.co_filename))[0]
    if code.co_filename.startswith("<frozen "):
        module = code.co_filename.split()[1].rstrip(">")
    elif module == "__init__":
        module = os.path.basename(os.path.dirname(code.co_filename))
    name = getattr(code, "co_qualname", code.co_name)
    return f"{module}.{name}", code.co_filename, code.co_firstlineno


def _write_profile(folder: str) -> None:
    """As cProfile saves it, and in Callgrind's format, which the lab and speedscope read."""
    lines = ["# callgrind format", "positions: line", "events: Ns"]
    for entry in _profile.getstats():
        name, path, line = _place_of(entry.code)
        lines += [f"fl={path}", f"fn={name}", f"{line} {entry.inlinetime * 1e9:.0f}"]
        for call in entry.calls or []:
            callee, callee_path, callee_line = _place_of(call.code)
            lines += [f"cfi={callee_path}", f"cfn={callee}"]
            lines += [f"calls={call.callcount} {callee_line}", f"{line} {call.totaltime * 1e9:.0f}"]
    with open(os.path.join(folder, "callgrind.out.python"), "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")
    _profile.dump_stats(os.path.join(folder, "profile.pstats"))


def pytest_configure() -> None:
    fixture = sys.modules.get("pytest_benchmark.fixture")
    if fixture and "PERFLAB_PROFILE" in os.environ:
        _profile_timed_loops(fixture.BenchmarkFixture)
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
    if "PERFLAB_PROFILE" in os.environ and _profile.getstats():
        _write_profile(os.path.dirname(os.environ["PERFLAB_PROFILE"]))
    # With xdist, other processes have run the tests.
    if _waits:
        print(f"\nperflab: waits in tests: {sum(_waits)}")
