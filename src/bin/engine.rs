//! The web app's worker for file import and large datasets.

fn main() {
    commlab::worker::start_engine_worker();
}
