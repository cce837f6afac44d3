//! Which community detector should I use for this task on this graph, and is the difference real?
//!
//! commlab runs community detectors inside a downstream task, compares each with controls, and
//! tests the differences. This example goes from a petgraph graph to a verdict, with a custom detector:
//!
#![doc = concat!("```\n", include_str!("../examples/from_petgraph.rs"), "```")]
//!
//! | Module | Responsibility | Start with |
//! |---|---|---|
//! | [`graph`] | The graph in compressed sparse rows, node ids, communities | [`graph::Graph`], [`graph::Communities`] |
//! | [`measure`] | Community quality, agreement, centralities | [`measure::modularity`], [`measure::centralities`] |
//! | [`data`] | Datasets from files, samples and generators | [`data::Dataset`], [`data::sample`] |
//! | [`layout`] | Node positions | [`layout::Layout`] |
//! | [`detect`] | The detectors | [`detect::build`], [`detect::Detector`] |
//! | [`task`] | Descriptions of the tasks | [`task::CATALOGUE`] |
//! | [`study`] | Comparisons, their results and the verdict | [`study::Study`], [`study::Execution`] |
//! | [`report`] | Tables and the HTML report | [`report::tables`], [`report::markup`] |
//!
//! # Features
//!
//! Features are additive. Without any, the crate has the detectors, measures, samples, studies and
//! tables, and builds for WebAssembly.
//!
//! | Feature | Adds |
//! |---|---|
//! | `formats` | `data::load` and `data::write`: file import and export |
//! | `charts` | `report::page`: the HTML report with its charts |
//! | `cli` (default) | Both of those, lessons, and the command-line program |
//! | `web`, `page` | The web workers, and the web app |

// Only a build with both front ends uses every private item, so unused code is reported there.
#![cfg_attr(not(all(feature = "cli", feature = "page")), allow(dead_code, unused_imports))]

// A module imports only those declared before it. Blank lines keep rustfmt from sorting them.
pub mod error;

pub mod progress;
mod util;

pub mod settings;

pub mod graph;

mod linalg;
mod stats;

mod ml;

pub mod measure;

pub mod data;

mod io;

pub mod layout;

pub mod detect;

pub mod task;

pub mod study;

pub mod report;

mod execution;

#[cfg(feature = "lessons")]
mod lesson;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "web")]
pub mod worker;

#[cfg(feature = "page")]
pub mod ui;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use error::{Error, ErrorKind, Hint, Result};

/// Runs the examples of the library guide as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
