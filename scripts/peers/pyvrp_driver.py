"""Solves a CVRPLIB file with PyVRP 0.14, as a peer for `routeloom bench`.

Distances are rounded to the nearest integer. PyVRP's clock starts with its search,
so its set-up comes on top of the limit, and shows in the benchmark's wall time.
"""

import argparse
import sys
from pathlib import Path

import pyvrp
from pyvrp.cli import write_solution
from pyvrp.stop import MaxRuntime


def solve(instance: Path, seconds: float, seed: int, output: Path) -> None:
    data = pyvrp.read(instance, round_func="round")
    result = pyvrp.solve(data, MaxRuntime(seconds), seed, collect_stats=False)
    if not result.is_feasible():
        sys.exit("PyVRP found no feasible plan in the time")
    write_solution(output, data, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instance", type=Path)
    parser.add_argument("seconds", type=float)
    parser.add_argument("seed", type=int)
    parser.add_argument("output", type=Path, help="the .sol file to write")
    arguments = parser.parse_args()
    solve(arguments.instance, arguments.seconds, arguments.seed, arguments.output)


if __name__ == "__main__":
    main()
