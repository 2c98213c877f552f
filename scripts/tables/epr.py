"""Reruns one of the tables in docs/epr.md, from the repository's root.

Finished runs and benchmarks are kept under runs/tables. Delete it to begin anew.
"""

import argparse
import os
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from instance_sets import Sets, all_of, large_sets, small_sets
from kept import (
    Score,
    Trained,
    bench,
    first_cost,
    first_plan,
    generate,
    print_table,
    spread,
    train,
)

PROBLEMS = ["cvrp", "tsp"]
BACKBONES = ["pomo", "sym-pomo", "omni-pomo", "elg-pomo"]
SEEDS = [1, 2]
EIGHT_STARTS = ["--decode", "multi-start", "--rollouts", "8"]
UNSEEN = {"cvrp": ["gaussian", "mixture", "lattice"], "tsp": ["gaussian"]}
ABLATIONS = {
    "no EPR": ["epr.p=0"],
    "EPR": [],
    "no symmetry": ["epr.symmetry=false"],
    "mode paper": ["epr.mode=paper"],
    "mode paper, η = 1": ["epr.mode=paper", "epr.eta=1"],
    "P = 0.05": ["epr.p=0.05"],
    "P = 0.2": ["epr.p=0.2"],
    "K = 2": ["epr.k=2"],
    "K = 4": ["epr.k=4"],
    "K = 20": ["epr.k=20"],
}

# A row's name, its recipe, and what it changes there.
Variant = tuple[str, str, list[str]]


def compare(variants: list[Variant], sets: Sets, pool: ThreadPoolExecutor) -> None:
    def measure(job: tuple[int, Variant]) -> tuple[Trained, Score]:
        seed, (_, recipe, settings) = job
        settings = [*settings, f"seed={seed}"]
        name = "_".join([Path(recipe).stem, *settings])
        run = train(name, recipe, settings)
        options = first_plan("--model", run.weights, *EIGHT_STARTS)
        return run, bench(name, all_of(sets), options)

    results = list(pool.map(measure, product(SEEDS, variants)))
    rows = []
    for index, (name, _, _) in enumerate(variants):
        runs, scores = zip(*results[index :: len(variants)], strict=True)
        rows.append(
            [
                name,
                f"{runs[0].final('instances'):,.0f}",
                f"{min(run.core_seconds for run in runs):.0f}",
                spread([run.final("gap") for run in runs]),
                *(spread([s.mean(paths) for s in scores]) for paths in sets.values()),
            ]
        )
    print_table(["", "instances", "least core s", "validation", *sets], rows)


def backbones(problem: str, folder: Path, pool: ThreadPoolExecutor) -> None:
    variants = [
        (prefix + backbone, f"models/{backbone}-{problem}.toml", settings)
        for backbone in BACKBONES
        for prefix, settings in [("", ["epr.p=0"]), ("EPR-", ["epr.p=0.1"])]
    ]
    compare(variants, small_sets(folder, problem), pool)


def ablations(problem: str, folder: Path, pool: ThreadPoolExecutor) -> None:
    recipe = f"scripts/tables/ablation-{problem}.toml"
    variants = [(name, recipe, keys) for name, keys in ABLATIONS.items()]
    compare(variants, dict([small_sets(folder, problem).popitem()]), pool)


def shipped(problem: str, folder: Path, pool: ThreadPoolExecutor) -> None:
    recipe = f"models/{problem}.toml"
    no_steps = ["imitation.steps=0", "reinforcement.steps=0"]
    untrained = train(f"{problem}_untrained", recipe, no_steps)
    unguided = train(f"{problem}_unguided", recipe, ["epr.p=0"])
    script = Path("scripts/peers/nearest_neighbour.py")
    nearest = f"nearest={sys.executable} {script} {{instance}} {{output}}"
    solvers = {
        "local policy": first_plan("--start", "policy"),
        "without EPR": first_plan("--model", unguided.weights),
        "untrained": first_plan("--model", untrained.weights),
        "one greedy rollout": first_plan("--decode", "greedy"),
        "savings": first_plan("--start", "savings"),
        "nearest neighbour": ["--only-peers", "--peer", nearest],
    }
    sets = small_sets(folder, problem)
    sets |= large_sets(folder) if problem == "cvrp" else {}

    def row(name: str) -> list[str]:
        score = bench(f"{problem}_{name}", all_of(sets), solvers[name])
        gaps = [f"{score.mean(paths):.2f}" for paths in sets.values()]
        return [name, *gaps, f"{score.longest:.1f}"]

    print_table(["", *sets, "longest s"], list(pool.map(row, solvers)))


def unseen(problem: str, _: Path, pool: ThreadPoolExecutor) -> None:
    """Generated shapes and sizes that the shipped policy was not trained on."""

    def row(shape: tuple[str, int]) -> list[str]:
        files = [generate(problem, *shape, seed) for seed in range(1, 4)]
        savings = [first_cost(file, "--start", "savings") for file in files]
        cells = [f"{shape[0]}, {shape[1]:,} stops"]
        for options in (["--decode", "greedy"], ["--start", "policy"]):
            costs = [first_cost(file, *options) for file in files]
            ratio = statistics.fmean(a / b for a, b in zip(costs, savings, strict=True))
            cells.append(f"{100 * (ratio - 1):+.2f}")
        return cells

    shapes = product(UNSEEN[problem], [300, 3000])
    print_table([problem.upper(), "greedy", "default"], list(pool.map(row, shapes)))


TABLES: dict[str, Callable[[str, Path, ThreadPoolExecutor], None]] = {
    "backbones": backbones,
    "ablations": ablations,
    "shipped": shipped,
    "unseen": unseen,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("instances", type=Path, help="a folder of benchmark files")
    parser.add_argument("--problem", choices=PROBLEMS, help="default: both")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for problem in [arguments.problem] if arguments.problem else PROBLEMS:
            TABLES[arguments.table](problem, arguments.instances, pool)


if __name__ == "__main__":
    main()
