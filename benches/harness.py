"""Runs commlab and its peers in separate processes, and measures time, quality and memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

ROOT_DIRECTORY = Path(__file__).resolve().parent.parent
TARGET_DIRECTORY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT_DIRECTORY / "target"))
COMMLAB_PATH = TARGET_DIRECTORY / "release" / "commlab"
EXAMPLES_DIRECTORY = TARGET_DIRECTORY / "release" / "examples"
WORK_DIRECTORY = TARGET_DIRECTORY / "bench"
THREAD_COUNTS = (1, 2)

T = TypeVar("T")
# One run of one algorithm: (seconds, quality score). A higher score is better.
Trial = tuple[float, float | None]


@dataclass(frozen=True)
class BenchmarkOptions:
    """The options from the command line and the environment."""

    full: bool
    graph_names: list[str] | None

    @property
    def data_directory(self) -> Path | None:
        """The directory of real datasets, if COMMLAB_DATA is set."""
        return Path(path) if (path := os.environ.get("COMMLAB_DATA")) else None


@dataclass(frozen=True)
class ProcessResult:
    """The standard output, wall time and peak resident memory of a completed process."""

    stdout: str
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Measurement:
    """The median time and quality of some trials, and the process's peak memory (0 if unknown)."""

    implementation: str
    seconds: float
    peak_bytes: int
    quality: float | None = None
    thread_count: int = 1

    @staticmethod
    def from_trials(
        implementation: str,
        trials: Sequence[Trial],
        peak_bytes: int,
        thread_count: int = 1,
    ) -> "Measurement":
        qualities = [quality for _, quality in trials if quality is not None]
        seconds = median(seconds for seconds, _ in trials)
        quality = median(qualities) if qualities else None
        return Measurement(implementation, seconds, peak_bytes, quality, thread_count)


@dataclass(frozen=True)
class ResultRow:
    """The measurement of commlab on one case, and optionally that of a peer."""

    case: str
    commlab: Measurement
    peer: Measurement | None = None
    quality_name: str = ""
    # The minimum ratio of the peer's time to commlab's.
    target_speedup: float | None = None
    # The maximum amount by which commlab's quality may be lower than the peer's.
    quality_tolerance: float = 0.0
    # commlab on an input of one tenth the size. A scaling row has this instead of `peer`.
    small_input: Measurement | None = None


def run_process(command: Sequence[str | Path], thread_count: int = 1) -> ProcessResult:
    """Runs `command` with OpenMP and OpenBLAS limited to `thread_count` threads."""
    thread_limits = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(thread_count)
    )
    launcher = ROOT_DIRECTORY / "benches" / "measure_process.py"
    process = subprocess.run(
        [sys.executable, "-S", "-I", launcher, *command],
        capture_output=True,
        text=True,
        cwd=ROOT_DIRECTORY,
        env=os.environ | thread_limits,
        check=False,
    )
    if process.returncode:
        raise RuntimeError(
            f"{' '.join(map(str, command))} exited with status {process.returncode}:\n"
            f"{process.stderr}"
        )
    seconds, peak_bytes = process.stderr.split()[-2:]
    return ProcessResult(process.stdout, float(seconds), int(peak_bytes))


def run_commlab(
    *arguments: str | Path, thread_count: int = 2
) -> tuple[Any, ProcessResult]:
    """Runs commlab, and returns its parsed JSON output and the process result."""
    flags = "--format=json", f"--threads={thread_count}"
    process = run_process([COMMLAB_PATH, *arguments, *flags])
    return json.loads(process.stdout), process


def measure_command(*arguments: str | Path) -> tuple[Any, Measurement]:
    """Runs commlab on two threads, and returns its JSON output and the end-to-end measurement.

    Raises RuntimeError if any row of the output has an error.
    """
    output, process = run_commlab(*arguments)
    if failed_ids := [row["id"] for row in output.get("rows", ()) if row["error"]]:
        raise RuntimeError(f"result rows with an error: {failed_ids}")
    return output, Measurement(
        "commlab", process.seconds, process.peak_bytes, thread_count=2
    )


def call_in_subprocess(
    function: Callable[..., T], *arguments: Any, thread_count: int = 1
) -> tuple[T, ProcessResult]:
    """Calls the module-level `function`, passing `arguments` and the return value as JSON."""
    call = [function.__module__, function.__name__, json.dumps(arguments, default=str)]
    process = run_process(
        [sys.executable, "-m", "benches.peer_process", *call], thread_count
    )
    return json.loads(process.stdout.splitlines()[-1]), process


def select_fastest(measurements: Iterable[Measurement]) -> Measurement:
    return min(measurements, key=lambda measurement: measurement.seconds)


def measure_peer(
    implementation: str,
    function: Callable[..., list[Trial]],
    *arguments: Any,
    thread_counts: Sequence[int] = THREAD_COUNTS,
) -> Measurement:
    """Calls `function` in a subprocess at each of `thread_counts`, and returns the fastest."""

    def measure_with_threads(thread_count: int) -> Measurement:
        trials, process = call_in_subprocess(
            function, *arguments, thread_count=thread_count
        )
        return Measurement.from_trials(
            implementation, trials, process.peak_bytes, thread_count
        )

    return select_fastest(map(measure_with_threads, thread_counts))


def get_peer_thread_count() -> int:
    """Returns the thread limit of the current peer subprocess."""
    return int(os.environ["OMP_NUM_THREADS"])


def run_trials(
    seed_count: int,
    run_seed: Callable[[int], T],
    score_result: Callable[[T], float | None] = lambda _: None,
) -> list[Trial]:
    """Times `run_seed` for each seed below `seed_count`. `score_result` is not timed."""

    def generate_trials() -> Iterator[Trial]:
        for seed in range(seed_count):
            start_time = time.perf_counter()
            result = run_seed(seed)
            yield time.perf_counter() - start_time, score_result(result)

    return list(generate_trials())


def parse_modularity_trial(output: Any) -> Trial:
    return output["seconds"], output["quality"]["modularity"]


def parse_centrality_trial(output: Any) -> Trial:
    return output["centrality_seconds"], None


def measure_detector(
    graph: str | Path,
    spec: str,
    seed_count: int,
    *flags: str,
    parse_trial: Callable[[Any], Trial] = parse_modularity_trial,
    thread_counts: Sequence[int] = THREAD_COUNTS,
) -> Measurement:
    """Runs `commlab detect` for each seed at each of `thread_counts`, and returns the fastest."""

    def measure_with_threads(thread_count: int) -> Measurement:
        trials, peak_bytes = [], 0
        for seed in range(seed_count):
            arguments = [f"--detector={spec}", f"--seed={seed}", *flags]
            output, process = run_commlab(
                "detect", graph, *arguments, thread_count=thread_count
            )
            trials.append(parse_trial(output))
            peak_bytes = max(peak_bytes, process.peak_bytes)
        return Measurement.from_trials("commlab", trials, peak_bytes, thread_count)

    return select_fastest(map(measure_with_threads, thread_counts))
