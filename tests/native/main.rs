//! The native integration tests, in one binary so that they are linked once.

mod data;
mod detect;
mod friedman;
mod lessons;
mod output_files;
mod studies;
mod support;
mod terminal;
mod text_settings;
