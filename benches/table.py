"""Prints result rows as a Markdown table, each as soon as it is measured."""

from collections.abc import Iterable

from .harness import Measurement, ResultRow

COMPARISON_HEADER = """\
| Case | commlab | Peer | Peer time | Speedup | Target | Quality, commlab / peer | Peak MB, commlab / peer |
|---|--:|---|--:|--:|---|---|--:|"""
SCALING_HEADER = """\
| Case | 1/10 size | Full size | Time ratio | Peak MB, 1/10 / full |
|---|--:|--:|--:|--:|"""


def format_duration(measurement: Measurement) -> str:
    seconds = measurement.seconds
    text = f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.2f} s"
    return text + "²" * (measurement.thread_count == 2)


def format_target_status(row: ResultRow, peer: Measurement) -> str:
    missed_criteria = []
    if row.target_speedup and peer.seconds < row.target_speedup * row.commlab.seconds:
        missed_criteria.append("speed")
    quality = row.commlab.quality
    if (
        quality is not None
        and peer.quality is not None
        and quality < peer.quality - row.quality_tolerance
    ):
        missed_criteria.append("quality")
    status = f"MISSED ({', '.join(missed_criteria)})" if missed_criteria else "met"
    if row.target_speedup:
        return f"{row.target_speedup:g}x: {status}"
    return status if row.quality_tolerance else ""


def format_peak_memory(*measurements: Measurement) -> str:
    peaks = (measurement.peak_bytes for measurement in measurements)
    return " / ".join(f"{peak / 1e6:,.0f}" if peak else "-" for peak in peaks)


def format_cells(row: ResultRow) -> list[str]:
    if small_input := row.small_input:
        time_ratio = f"{row.commlab.seconds / small_input.seconds:,.1f}x"
        durations = format_duration(small_input), format_duration(row.commlab)
        return [
            row.case,
            *durations,
            time_ratio,
            format_peak_memory(small_input, row.commlab),
        ]
    measurements = [row.commlab, row.peer] if row.peer else [row.commlab]
    qualities = [
        "-" if measurement.quality is None else f"{measurement.quality:,.4f}"
        for measurement in measurements
    ]
    peer_cells = ["", "", "", ""]
    if peer := row.peer:
        speedup = peer.seconds / row.commlab.seconds
        peer_cells = [
            peer.implementation,
            format_duration(peer),
            f"{speedup:,.{2 if speedup < 1 else 1}f}x",
            format_target_status(row, peer),
        ]
    return [
        row.case,
        format_duration(row.commlab),
        *peer_cells,
        f"{row.quality_name} {' / '.join(qualities)}" if row.quality_name else "",
        format_peak_memory(*measurements),
    ]


def print_table(rows: Iterable[ResultRow]) -> None:
    row_count = 0
    for row_count, row in enumerate(rows, 1):
        if row_count == 1:
            print(SCALING_HEADER if row.small_input else COMPARISON_HEADER)
        print(f"| {' | '.join(format_cells(row))} |", flush=True)
    if not row_count:
        print("No case matches these options.")
