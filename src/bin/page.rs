//! The web app, which also runs as its own worker for small datasets.

fn main() {
    commlab::ui::main();
}
