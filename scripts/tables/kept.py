"""Training runs and benchmarks that are kept under runs/tables, so that a table can be resumed."""

import csv
import json
import os
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAM = os.environ.get("ROUTELOOM", "target/release/routeloom")
KEPT = Path("runs/tables")


@dataclass(frozen=True)
class Score:
    """One solver's gaps in percent, by instance, and its longest time."""

    gaps: dict[str, float]
    longest: float

    def mean(self, instances: Sequence[Path]) -> float:
        return statistics.fmean(self.gaps[path.stem] for path in instances)


@dataclass(frozen=True)
class Trained:
    folder: Path

    @property
    def weights(self) -> str:
        """The last ones, so that no run is helped by a lucky checkpoint."""
        return str(self.folder / "last.safetensors")

    @property
    def core_seconds(self) -> float:
        return sum(map(float, (self.folder / "core-seconds").read_text().split()))

    def final(self, column: str) -> float:
        with (self.folder / "metrics.csv").open() as metrics:
            return float(list(csv.DictReader(metrics))[-1][column])


def train(name: str, recipe: str, settings: Sequence[str]) -> Trained:
    """Trains on one core, unless the run is already done."""
    folder = KEPT / name
    if not (folder / "done").exists():
        command = [PROGRAM, "train", recipe, "--device", "cpu", "--output", str(folder)]
        command += [f"--set={setting}" for setting in settings]
        command += ["--resume"] if (folder / "recipe.toml").exists() else []
        process = subprocess.Popen(command, env=os.environ | {"RAYON_NUM_THREADS": "1"})
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, command)
        with (folder / "core-seconds").open("a") as times:
            print(usage.ru_utime + usage.ru_stime, file=times)
        (folder / "done").touch()
    return Trained(folder)


def bench(name: str, instances: Sequence[Path], options: Sequence[str]) -> Score:
    results = KEPT / f"{name}.csv"
    if not results.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        partial = results.with_suffix(".partial")
        # The limit is only a guard: no first plan comes near it.
        command = [PROGRAM, "bench", *map(str, instances), "--time", "600"]
        command += ["--output", str(partial), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        partial.rename(results)
    with results.open() as table:
        rows = list(csv.DictReader(table))
    gaps = {row["instance"]: float(row["gap"]) for row in rows}
    return Score(gaps, max(float(row["seconds"]) for row in rows))


def first_plan(*options: str) -> list[str]:
    return ["--", "--search", "none", *options]


def generate(
    problem: str, distribution: str, stops: int, seed: int, capacity: int | None = None
) -> Path:
    KEPT.mkdir(parents=True, exist_ok=True)
    path = KEPT / f"{problem}-{distribution}-{stops}-{seed}.txt"
    command = [PROGRAM, "generate", "--problem", problem, "--output", str(path)]
    command += [f"--distribution={distribution}", f"--stops={stops}", f"--seed={seed}"]
    command += [f"--capacity={capacity}"] if capacity else []
    subprocess.run(command, check=True, capture_output=True)
    return path


def first_cost(path: Path, *options: str) -> float:
    command = [PROGRAM, "solve", str(path), "--json", "--search", "none", *options]
    solved = subprocess.run(command, check=True, capture_output=True)
    return float(json.loads(solved.stdout)["cost"])


def spread(values: Sequence[float]) -> str:
    """The mean, and half of the range."""
    return f"{statistics.fmean(values):.2f} ± {(max(values) - min(values)) / 2:.2f}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n")
