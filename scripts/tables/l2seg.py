"""Reruns the tables in docs/l2seg.md, from the repository's root.

Finished runs are kept under runs/tables. Delete it to begin anew.
"""

import argparse
import math
import os
import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path

from kept import generate, print_table, spread
from traces import Trace, guiding_share, mean_cost, solve, time_to_reach

SIZES = [2000, 3000, 5000]
# No other use of the generator has these seeds: not the labels, and not the tuning.
SEEDS = range(1001, 1006)
SECONDS = 30
CONTROL_SECONDS = 10
ORACLE_SECONDS = 4
RULES = ["none", "learned", "learned-stops", "random", "longest", "recent"]
SHAPES = [("uniform", 1000), ("gaussian", 800), ("long", None)]
LONG_ROUTED = ["Leuven2", "Antwerp2", "Ghent2", "Brussels2", "Flanders2"]
PERIODS = [0, 1, 2, 4, 8, 15, 30]
# The generators scale the paper's unit square by this.
SQUARE = 1e6


@dataclass(frozen=True)
class Bench:
    pool: ThreadPoolExecutor
    benchmarks: Path
    lkh: Path | None

    @property
    def backbones(self) -> list[str]:
        return ["lkh", "lns", "l2d"][0 if self.lkh else 1 :]

    def benchmark(self, name: str) -> Path:
        return next(self.benchmarks.rglob(f"{name}.vrp"))

    def run(
        self, paths: Sequence[Path], seconds: float, search: str, rules: Sequence[str]
    ) -> list[list[Trace]]:
        """For each rule, a trace for each instance. The rules take turns."""
        program = [f"--lkh={self.lkh}"] if search == "lkh" else []

        def one(job: tuple[Path, str]) -> Trace:
            options = ["--search", search, "--segment", job[1], *program]
            return solve(job[0], seconds, options)

        traces = list(self.pool.map(one, product(paths, rules)))
        return [traces[index :: len(rules)] for index in range(len(rules))]

    def pair(self, search: str, size: int) -> list[list[Trace]]:
        return self.run(clustered(size), SECONDS, search, ["none", "learned"])


def clustered(size: int) -> list[Path]:
    return [generate("cvrp", "clustered", size, seed) for seed in SEEDS]


def gain(plain: Sequence[Trace], other: Sequence[Trace], seconds: float) -> str:
    """In percent of the plain cost."""
    pairs = zip(plain, other, strict=True)
    costs = [(a.at(seconds)["cost"], b.at(seconds)["cost"]) for a, b in pairs]
    return spread([100 * (1 - new / old) for old, new in costs])


def saving(plain: Sequence[Trace], other: Sequence[Trace]) -> list[str]:
    """The times to 95% of the plain backbone's improvement, and the share saved."""
    first, last = mean_cost(plain, 0), mean_cost(plain, math.inf)
    goal = last + 0.05 * (first - last)
    before, after = time_to_reach(plain, goal) or math.nan, time_to_reach(other, goal)
    if after is None:
        return [f"{before:.1f}", f"over {other[0].last['seconds']:.0f}", "-"]
    return [f"{before:.1f}", f"{after:.1f}", f"{100 * (1 - after / before):.0f}%"]


def paper(bench: Bench) -> None:
    rows = []
    for search, size in product(bench.backbones, SIZES):
        plain, learned = bench.pair(search, size)
        costs = [f"{mean_cost(t, math.inf) / SQUARE:.2f}" for t in (plain, learned)]
        rows.append([search, str(size), *costs, gain(plain, learned, math.inf)])
        rows[-1] += saving(plain, learned)
    header = ["backbone", "stops", "cost", "with L2Seg", "gain, %"]
    print_table([*header, "time, s", "with L2Seg", "saved"], rows)


def figure(bench: Bench) -> None:
    def share(traces: Sequence[Trace], start: float, end: float) -> str:
        changed, given = (
            sum(trace.at(end)[column] - trace.at(start)[column] for trace in traces)
            for column in ("changed_edges", "edges")
        )
        return f"{100 * changed / given:.1f}" if given else "-"

    rows = []
    for search, size in product(bench.backbones[:-1], SIZES[:2]):
        plain = bench.pair(search, size)[0]
        rows.append(
            [f"{search}, {size}", *(share(plain, *p) for p in pairwise(PERIODS))]
        )
    print_table(["% re-optimised", *(f"to {end} s" for end in PERIODS[1:])], rows)


def oracle(bench: Bench) -> None:
    rows = []
    for search in bench.backbones:
        [free] = bench.run(clustered(SIZES[0]), ORACLE_SECONDS, search, ["oracle"])
        plain = bench.pair(search, SIZES[0])[0]
        rows.append([search, *saving(plain, free), gain(plain, free, ORACLE_SECONDS)])
    header = ["backbone", "time, s", "with the oracle", "saved"]
    print_table([*header, f"gain at {ORACLE_SECONDS} s, %"], rows)


def controls(bench: Bench) -> None:
    rows = []
    for search in bench.backbones[:-1]:
        # A step's length does not depend on the budget, so a longer run's start will do.
        plain, learned = bench.pair(search, SIZES[0])
        others = bench.run(clustered(SIZES[0]), CONTROL_SECONDS, search, RULES[2:])
        rows.append(
            [search, *(gain(plain, t, CONTROL_SECONDS) for t in [learned, *others])]
        )
    # The closest rival, also on the larger sizes.
    for size in SIZES[1:] if bench.lkh else []:
        plain, learned = bench.pair("lkh", size)
        [longest] = bench.run(clustered(size), CONTROL_SECONDS, "lkh", ["longest"])
        gains = [gain(plain, t, CONTROL_SECONDS) for t in (learned, longest)]
        rows.append([f"lkh, {size}", gains[0], "", "", gains[1], ""])
    print_table([f"gain at {CONTROL_SECONDS} s, %", *RULES[1:]], rows)

    rows = []
    for size in SIZES if bench.lkh else []:
        [longest] = bench.run(clustered(size), CONTROL_SECONDS, "lkh", ["longest"])
        rows.append([str(size), *saving(bench.pair("lkh", size)[0], longest)])
    print_table(["lkh, stops", "time, s", "with longest", "saved"], rows)


def shapes(bench: Bench) -> None:
    paths = [
        generate("cvrp", name, 3000, SEEDS[0], capacity) for name, capacity in SHAPES
    ]
    paths.append(bench.benchmark(LONG_ROUTED[0]))
    paths += [
        generate("cvrp", "clustered", size, SEEDS[0]) for size in (20_000, 100_000)
    ]
    rows = []
    for search in bench.backbones[:-1]:
        plain, learned = bench.run(paths, CONTROL_SECONDS, search, RULES[:2])
        pairs = zip(plain, learned, strict=True)
        rows.append([search, *(gain([a], [b], math.inf).split()[0] for a, b in pairs)])
        rows.append(["guiding, %", *(f"{guiding_share([t]):.1f}" for t in learned)])
    print_table(["gain, %", *(path.stem for path in paths)], rows)


def annealing(bench: Bench) -> None:
    """An annealer's course depends on its budget, so each budget is a run of its own."""
    paths, shorter = [bench.benchmark(name) for name in LONG_ROUTED], SECONDS * 2 // 3
    [plain] = bench.run(paths, SECONDS, "anneal", ["none"])
    rules = ["none", "learned", "longest", "oracle"]
    rows = []
    for rule, traces in zip(
        rules, bench.run(paths, shorter, "anneal", rules), strict=True
    ):
        pairs = zip(plain, traces, strict=True)
        excess = [100 * (b.last["cost"] / a.last["cost"] - 1) for a, b in pairs]
        cells = [f"{value:+.2f}" for value in [*excess, statistics.fmean(excess)]]
        rows.append([f"{rule}, {shorter} s", *cells, f"{guiding_share(traces):.1f}%"])
    print_table([f"% above none at {SECONDS} s", *LONG_ROUTED, "mean", "guiding"], rows)


TABLES: dict[str, Callable[[Bench], None]] = {
    table.__name__: table
    for table in (paper, figure, oracle, controls, shapes, annealing)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", type=Path, help="a folder of benchmark files")
    parser.add_argument(
        "--lkh", type=Path, help="LKH-3; without it, its rows are left out"
    )
    parser.add_argument("--table", choices=TABLES, action="append", help="default: all")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for table in arguments.table or TABLES:
            TABLES[table](Bench(pool, arguments.instances, arguments.lkh))


if __name__ == "__main__":
    main()
