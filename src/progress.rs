//! Progress reporting and cancellation of long-running operations.

use std::time::Duration;

use crate::Result;

/// A callback for the progress of one operation. Closures of the form `|fraction| Ok(())` implement
/// it.
pub trait Progress {
    /// Receives the completed `fraction`, from 0 to 1, many times per second.
    ///
    /// # Errors
    /// Return [`Error::Cancelled`](crate::Error::Cancelled) to abort the operation with that error.
    fn report(&mut self, fraction: f64) -> Result<()>;
}

impl<F: FnMut(f64) -> Result<()>> Progress for F {
    fn report(&mut self, fraction: f64) -> Result<()> {
        self(fraction)
    }
}

/// A [`Progress`] that ignores updates and always returns `Ok(())`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unwatched;

impl Progress for Unwatched {
    fn report(&mut self, _fraction: f64) -> Result<()> {
        Ok(())
    }
}

/// Maps the progress of one stage to the range `start..end` of `parent`.
pub(crate) fn map_progress_range(
    parent: &mut dyn Progress,
    start: f64,
    end: f64,
) -> impl Progress + '_ {
    move |fraction: f64| parent.report(start + (end - start) * fraction)
}

/// Maps the progress of stage `index` of `count` equal stages to `parent`.
pub(crate) fn map_progress_step(
    parent: &mut dyn Progress,
    index: usize,
    count: usize,
) -> impl Progress + '_ {
    map_progress_range(parent, index as f64 / count as f64, (index + 1) as f64 / count as f64)
}

/// Estimates the remaining time, given that the fraction `completed` took `elapsed`
/// and the fraction `remaining` is left. Returns `None` while it is too early to estimate.
///
/// It extrapolates the mean rate since the start, because the recent rate varies between stages.
pub(crate) fn estimate_remaining_time(
    elapsed: Duration,
    completed: f64,
    remaining: f64,
) -> Option<Duration> {
    const MIN_ELAPSED: Duration = Duration::from_secs(3);
    if elapsed < MIN_ELAPSED || completed <= remaining / 200.0 {
        return None;
    }
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * remaining / completed).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extrapolates_remaining_time_after_min_elapsed() {
        let estimate = |seconds, completed| {
            estimate_remaining_time(Duration::from_secs(seconds), completed, 1.0 - completed)
                .map(crate::util::text::format_remaining_time)
        };
        assert_eq!([estimate(1, 0.5), estimate(60, 0.0), estimate(60, 1e-4)], [None, None, None]);
        assert_eq!(estimate(12, 0.5).unwrap(), "about 15 s left");
        assert_eq!(estimate(60, 0.25).unwrap(), "about 3 min left");
        assert_eq!(estimate(800, 0.1).unwrap(), "about 2 h left");
    }
}
