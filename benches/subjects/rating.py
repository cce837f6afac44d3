"""ConSVD against Surprise's SVD, both with 16 factors and 20 epochs, on an 80/20 split.

commlab's time per fold includes the split, the propensities and the predictions; Surprise's is the
fit alone. Each of the paper's tables, with all its controls, is compared with 15 such fits.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..harness import (
    COMMLAB_PATH,
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    Trial,
    measure_command,
    measure_peer,
    run_commlab,
    run_process,
    run_trials,
)

CIAO_LIKE_SAMPLE = "sample:social-ratings:nodes=7300,degree=23,items=100000,ratings=38"
FITS_PER_TABLE = 15
FOLD_COUNT = 5


def time_surprise(path: str) -> list[Trial]:
    from surprise import SVD, Dataset, Reader, accuracy
    from surprise.model_selection import KFold

    reader = Reader(line_format="user item rating", sep=",", skip_lines=1)
    dataset = Dataset.load_from_file(path, reader)
    folds = list(KFold(FOLD_COUNT, random_state=0).split(dataset))

    def fit_fold(fold_index: int) -> Any:
        train_set, test_set = folds[fold_index]
        model = SVD(n_factors=16, n_epochs=20, random_state=fold_index)
        return model.fit(train_set), test_set

    def score_fold(fitted_fold: Any) -> float:
        model, test_set = fitted_fold
        return -float(accuracy.rmse(model.test(test_set), verbose=False))

    return run_trials(FOLD_COUNT, fit_fold, score_fold)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    dataset = (
        options.data_directory / "ciao" if options.data_directory else CIAO_LIKE_SAMPLE
    )
    title = "ciao" if options.data_directory else "ciao-like (synthetic)"
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    ratings_path = WORK_DIRECTORY / "ratings.csv"
    run_process(
        [COMMLAB_PATH, "predict", "rating:epochs=1", dataset, "--output", ratings_path]
    )
    one_fit = measure_peer(
        "Surprise SVD", time_surprise, ratings_path, thread_counts=[1]
    )

    flags = ["--detector=louvain", "--variant=degree", "--no-resume"]
    output, process = run_commlab("compare", "rating", dataset, *flags, thread_count=1)
    row = output["rows"][0]
    rmse = row["metrics"]["rmse"]["mean"]
    commlab = Measurement("commlab", row["seconds"], process.peak_bytes, -rmse)
    yield ResultRow(f"{title}, one fold", commlab, one_fit, "-RMSE", target_speedup=10)

    all_fits = replace(
        one_fit,
        implementation=f"{FITS_PER_TABLE} Surprise fits",
        seconds=FITS_PER_TABLE * one_fit.seconds,
    )
    for table, task in (("Table 2", "rating"), ("Table 4", "trust:protocol=paper")):
        _, commlab = measure_command("compare", task, dataset, "--no-resume")
        yield ResultRow(f"{title}, all of {table}", commlab, all_fits, target_speedup=1)
