//! Times a detector with an observer, with and without step events, and counts the calls that
//! the observer receives.
//!
//!     cargo run --release --example observer_cost -- GRAPH louvain

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use commlab::data::{self, Files, Limits, Request};
use commlab::detect::{self, Observer, Step};
use commlab::progress::{Progress, Unwatched};

const RUN_COUNT: u64 = 5;

struct CountingObserver {
    wants_steps: bool,
    call_count: u64,
}

impl Progress for CountingObserver {
    fn report(&mut self, _fraction: f64) -> commlab::Result<()> {
        self.call_count += 1;
        Ok(())
    }
}

impl Observer for CountingObserver {
    fn wants_steps(&self) -> bool {
        self.wants_steps
    }

    fn step(&mut self, step: Step) {
        self.call_count += 1;
        black_box(step);
    }
}

fn main() -> commlab::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let request = Request::new(arguments.next().unwrap_or("sample:karate".into()));
    let detector = detect::build(&arguments.next().unwrap_or("louvain".into()).parse()?)?;
    let loaded = data::load(&request, Files::Disk(Path::new("")), &Limits::NATIVE, &mut Unwatched)?;
    println!("wants_steps,seconds,calls");
    for seed in 0..RUN_COUNT {
        for wants_steps in [false, true] {
            let (mut counter, start) =
                (CountingObserver { wants_steps, call_count: 0 }, Instant::now());
            detector.detect(&loaded.dataset.graph, seed, &mut counter)?;
            println!("{wants_steps},{},{}", start.elapsed().as_secs_f64(), counter.call_count);
        }
    }
    Ok(())
}
