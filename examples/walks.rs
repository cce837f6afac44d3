//! Uses an observer to print DeepWalk's training walks, one per line.
//!
//!     cargo run --example walks -- GRAPH deepwalk:walks=2

use std::path::Path;

use commlab::data::{self, Files, Limits, Request};
use commlab::detect::{self, Observer, Step};
use commlab::graph::Ids;
use commlab::progress::{Progress, Unwatched};

struct WalkPrinter<'a>(&'a Ids);

impl Progress for WalkPrinter<'_> {
    fn report(&mut self, _fraction: f64) -> commlab::Result<()> {
        Ok(())
    }
}

impl Observer for WalkPrinter<'_> {
    fn wants_steps(&self) -> bool {
        true
    }

    fn step(&mut self, step: Step) {
        if let Step::Walked { nodes } = step {
            println!("{}", Vec::from_iter(nodes.iter().map(|&node| self.0.get(node))).join(" "));
        }
    }
}

fn main() -> commlab::Result<()> {
    let argument =
        |index: usize, default: &str| std::env::args().nth(index).unwrap_or(default.into());
    let (request, files) = (Request::new(argument(1, "sample:karate")), Files::Disk(Path::new("")));
    let dataset = data::load(&request, files, &Limits::NATIVE, &mut Unwatched)?.dataset;
    let detector = detect::build(&argument(2, "deepwalk").parse()?)?;
    detector.detect(&dataset.graph, 0, &mut WalkPrinter(&dataset.ids))?;
    Ok(())
}
