//! Repeated runs of a detector, to measure its stability across seeds.

use super::{Detector, ProgressOnlyObserver};
use crate::Result;
use crate::graph::Graph;
use crate::measure::Stability;
use crate::progress::{Progress, map_progress_step};
use crate::util::random::derive_seed;

/// Runs `detector` with `run_count` seeds derived from `seed`, and measures the agreement between
/// the runs.
///
/// # Errors
/// Returns the errors of [`Detector::detect`] and [`Stability::from_runs`].
pub fn stability(
    detector: &dyn Detector,
    graph: &Graph,
    seed: u64,
    run_count: usize,
    progress: &mut dyn Progress,
) -> Result<Stability> {
    let results = (0..run_count).map(|run| {
        let seed = derive_seed(seed, "stability", run as u64);
        let observer = &mut ProgressOnlyObserver(&mut map_progress_step(progress, run, run_count));
        Ok(detector.detect(graph, seed, observer)?.communities)
    });
    Stability::from_runs(&results.collect::<Result<Vec<_>>>()?)
}
