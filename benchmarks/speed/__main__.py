"""`python -m benchmarks.speed [CASE ...]`. Run it on an idle machine."""

from __future__ import annotations

import argparse
import multiprocessing

from benchmarks.speed import functions, maps, peers, processes
from benchmarks.speed.measure import quietly

CASES = {
    case.__name__: case
    for case in (
        peers.all_pairs,
        peers.ten_thousand,
        peers.reasons,
        peers.large,
        peers.doublings,
        peers.approximate,
        peers.forest,
        peers.sparse_forest,
        processes.first_call,
        processes.first_large_call,
        processes.commands,
        processes.out_of_core,
        functions.functions,
        functions.choosing,
        maps.shapes,
        maps.stability,
        maps.ghosts,
        maps.redraw,
        maps.large_map,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    for name in parser.parse_args().cases or CASES:
        print(f"# {name}", flush=True)
        # A process each, so that one case's memory does not count against the next.
        process = multiprocessing.get_context("spawn").Process(target=quietly, args=[CASES[name]])
        process.start()
        process.join()


if __name__ == "__main__":
    main()
