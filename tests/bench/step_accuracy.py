"""Scores perflab's step detection beside its peers'. `./dev bench speed accuracy` runs this.

Its argument is the folder of histories. Each peer gets the setting that scores best on the tuning
set, as perflab did, and keeps it for the sets that other people labelled.
"""

import csv
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy
import ruptures
from asv import step_detect

THRESHOLD_PERCENT = 3
TOLERANCE = 2  # A reported step matches a true one that is at most this many points away.
LABELLED_SETS = ("talos", "tcpd", "tigerbeetle")
# The fewest points between two steps. These too were chosen on the tuning set.
RUPTURES_MIN_SIZE = 3
ASV_MIN_SIZE = 6

# For each series, the position of the first point after each step.
Steps = dict[str, list[int]]
# Finds those positions in one series, given one setting.
Detector = Callable[[list[float], float], list[int]]


@dataclass(frozen=True)
class Score:
    true: int
    reported: int
    matched: int

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.true + self.reported)

    def __str__(self) -> str:
        false = self.reported - self.matched
        return f"{self.f1:.3f} ({self.matched} of {self.true}, {false} false)"


def read_steps(lines: Iterable[str]) -> Steps:
    steps: Steps = defaultdict(list)
    for row in csv.DictReader(lines):
        steps[row["benchmark"]].append(int(row["revision"]))
    return steps


def read_series(folder: Path) -> dict[str, list[float]]:
    series = defaultdict(list)
    for row in csv.DictReader((folder / "series.csv").read_text().splitlines()):
        series[row["benchmark"]].append(float(row["value"]))
    return series


def score(folder: Path, found: Steps) -> Score:
    """Matches reported steps with true ones, one to one."""
    truth = read_steps((folder / "truth.csv").read_text().splitlines())
    matched = 0
    for name, true_steps in truth.items():
        unmatched = sorted(found.get(name, []))
        for step in sorted(true_steps):
            near = [at for at in unmatched if abs(at - step) <= TOLERANCE]
            if near:
                unmatched.remove(near[0])
                matched += 1
    return Score(sum(map(len, truth.values())), sum(map(len, found.values())), matched)


def steps_of_perflab(folder: Path) -> Steps:
    command = ["perflab", "detect", str(folder / "series.csv"),
               "--threshold", f"{THRESHOLD_PERCENT}%", "--format", "csv"]
    return read_steps(subprocess.check_output(command, text=True).splitlines())


def past_threshold(values: list[float], steps: list[int]) -> list[int]:
    """Gives a peer the threshold that perflab has, between the medians around each step."""
    bounds = [0, *steps, len(values)]
    levels = [statistics.median(values[start:end]) for start, end in zip(bounds, bounds[1:])]
    return [step for step, before, after in zip(steps, levels, levels[1:])
            if max(before, after) > min(before, after) * (1 + THRESHOLD_PERCENT / 100)]


def steps_of_peer(folder: Path, detector: Detector, setting: float) -> Steps:
    return {name: past_threshold(values, detector(values, setting))
            for name, values in read_series(folder).items()}


def detect_with_ruptures(values: list[float], penalty: float) -> list[int]:
    fitted = ruptures.KernelCPD(kernel="rbf", min_size=RUPTURES_MIN_SIZE).fit(numpy.log(values))
    return [int(end) for end in fitted.predict(pen=penalty * math.log(len(values)))[:-1]]


def detect_with_asv(values: list[float], penalty: float) -> list[int]:
    size = len(values)
    ends = step_detect.solve_potts_autogamma(
        values, [1.0] * size, beta=penalty * math.log(size) / size, min_size=ASV_MIN_SIZE)[0]
    return list(ends[:-1])


def print_row(name: str, scores: Iterable[Score]) -> None:
    print("|", " | ".join([name, *map(str, scores)]), "|", flush=True)


def main() -> None:
    tuning = Path(sys.argv[1])
    folders = [tuning, *(tuning / "labelled" / name for name in LABELLED_SETS)]
    print("| F1 (steps found) | tuning set |", " | ".join(LABELLED_SETS), "|")
    print("|---|" + "--:|" * len(folders))
    print_row("perflab", (score(folder, steps_of_perflab(folder)) for folder in folders))
    peers: list[tuple[str, Detector, list[float]]] = [
        ("ruptures", detect_with_ruptures, [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 1, 1.2, 1.5, 2]),
        ("asv", detect_with_asv, [2, 2.5, 3, 4]),
    ]
    for name, detector, penalties in peers:
        best = max(penalties,
                   key=lambda penalty: score(tuning, steps_of_peer(tuning, detector, penalty)).f1)
        print_row(f"{name}, penalty {best}",
                  (score(folder, steps_of_peer(folder, detector, best)) for folder in folders))


if __name__ == "__main__":
    main()
