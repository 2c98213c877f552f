"""Timed solves, kept under runs/tables with their course so that a table can be resumed."""

import csv
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kept import KEPT, PROGRAM

Row = dict[str, float]


@dataclass(frozen=True)
class Trace:
    rows: list[Row]

    def at(self, seconds: float) -> Row:
        """The first plan stands for any time before it."""
        passed = [row for row in self.rows if row["seconds"] <= seconds]
        return passed[-1] if passed else self.rows[0]

    @property
    def last(self) -> Row:
        return self.rows[-1]


def solve(
    instance: Path, seconds: float, options: Sequence[str], seed: int = 1
) -> Trace:
    words = [word for word in options if not word.startswith("-")]
    path = KEPT / "traces" / f"{instance.stem}-{'-'.join(words)}-{seconds}s-{seed}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        command = [
            PROGRAM,
            "solve",
            str(instance),
            f"--time={seconds}",
            f"--seed={seed}",
        ]
        partial = path.with_suffix(".partial")
        command += ["--trace", str(partial), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        partial.rename(path)
    with path.open() as table:
        rows = csv.DictReader(table)
        return Trace(
            [{key: float(value) for key, value in row.items()} for row in rows]
        )


def mean_cost(traces: Sequence[Trace], seconds: float) -> float:
    return statistics.fmean(trace.at(seconds)["cost"] for trace in traces)


def time_to_reach(traces: Sequence[Trace], cost: float) -> float | None:
    """When their mean cost first gets there."""
    times = sorted(row["seconds"] for trace in traces for row in trace.rows)
    return next((time for time in times if mean_cost(traces, time) <= cost), None)


def guiding_share(traces: Sequence[Trace]) -> float:
    """The largest of any run, in percent."""
    return max(100 * t.last["guiding_seconds"] / t.last["seconds"] for t in traces)
