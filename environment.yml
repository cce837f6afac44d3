# The WebAssembly toolchain, for machines whose Rust toolchain lacks the wasm32 target.
name: commlab
channels:
  - conda-forge
dependencies:
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
