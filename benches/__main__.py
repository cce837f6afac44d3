"""Runs benchmarks and prints a Markdown table for each subject."""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
import traceback

from . import subjects
from .harness import BenchmarkOptions
from .table import print_table


def main() -> int:
    all_names = [module.name for module in pkgutil.iter_modules(subjects.__path__)]
    choices = ", ".join(all_names)
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"any of: {choices} [default: all]")
    parser.add_argument(
        "--full", action="store_true", help="add the largest graphs and slow peers"
    )
    parser.add_argument(
        "--graphs",
        type=lambda text: text.split(","),
        help="comma-separated names of the graphs to run",
    )
    arguments = parser.parse_args()
    names = [name.replace("-", "_") for name in arguments.subjects] or all_names
    if unknown_names := set(names) - set(all_names):
        parser.error(
            f"unknown subject {', '.join(unknown_names)}; choose from {choices}"
        )

    options = BenchmarkOptions(full=arguments.full, graph_names=arguments.graphs)
    print(
        f"{platform.platform()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    print("² marks a time measured on two threads.")
    if not options.data_directory:
        print("COMMLAB_DATA is not set, so all graphs are synthetic.")
    failed_names = []
    for name in names:
        subject = importlib.import_module(f"{subjects.__name__}.{name}")
        print(f"\n## {name}\n\n{subject.__doc__}\n", flush=True)
        try:
            print_table(subject.run_benchmark(options))
        except RuntimeError:
            traceback.print_exc()
            failed_names.append(name)
    if failed_names:
        print(f"\nFailed subjects: {', '.join(failed_names)}", file=sys.stderr)
    return int(bool(failed_names))


if __name__ == "__main__":
    sys.exit(main())
