"""Builds the nearest-neighbour plan of a Euclidean file, as a peer for `routeloom bench`.

The vehicle goes to the nearest stop that fits, and back to the first node when none does.
"""

import argparse
from pathlib import Path

import numpy as np
import vrplib  # type: ignore[import-untyped]


def routes_of(path: Path) -> list[list[int]]:
    instance = vrplib.read_instance(path, compute_edge_weights=False)
    points = np.asarray(instance["node_coord"], dtype=float)
    demands = np.asarray(instance.get("demand", np.zeros(len(points))))
    is_open = np.arange(len(points)) > 0
    routes: list[list[int]] = []
    while is_open.any():
        route: list[int] = []
        here, room = 0, instance.get("capacity", 0)
        while len(fitting := np.flatnonzero(is_open & (demands <= room))):
            offsets = points[fitting] - points[here]
            here = int(fitting[np.square(offsets).sum(axis=1).argmin()])
            is_open[here], room = False, room - demands[here]
            route.append(here)
        routes.append(route)
    return routes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instance", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    vrplib.write_solution(arguments.output, routes_of(arguments.instance))


if __name__ == "__main__":
    main()
