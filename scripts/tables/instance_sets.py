"""The EPR paper's test sets, found in a folder of CVRPLIB and TSPLIB files."""

import re
from pathlib import Path

XXL = ["Antwerp1", "Antwerp2", "Ghent1", "Leuven1", "Leuven2"]
Sets = dict[str, list[Path]]


def stop_count(path: Path) -> int:
    found = re.search(r"DIMENSION\s*:\s*(\d+)", path.read_text())
    if found is None:
        raise SystemExit(f"{path} has no DIMENSION")
    return int(found[1]) - (path.suffix == ".vrp")


def find(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.rglob(pattern))
    if not paths:
        raise SystemExit(f"{folder} holds no {pattern}")
    return paths


def by_size(name: str, paths: list[Path]) -> Sets:
    return {
        f"{name} to 200": [path for path in paths if stop_count(path) <= 200],
        f"{name} above": [path for path in paths if stop_count(path) > 200],
        name: paths,
    }


def small_sets(folder: Path, problem: str) -> Sets:
    if problem == "cvrp":
        return {"M": find(folder, "M-n*.vrp")} | by_size("X", find(folder, "X-n*.vrp"))
    tours = [
        path
        for path in find(folder, "*.tsp")
        if "EUC_2D" in path.read_text()
        and stop_count(path) <= 1002
        and path.stem != "linhp318"
    ]
    return by_size("TSPLIB", tours)


def large_sets(folder: Path) -> Sets:
    return {name: find(folder, f"{name}.vrp") for name in XXL}


def all_of(sets: Sets) -> list[Path]:
    return sorted({path for paths in sets.values() for path in paths})
