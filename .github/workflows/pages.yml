# Publishes the site to GitHub Pages. See docs/teaching.md.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# Runs one deployment at a time, and does not cancel one in progress.
concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown
      - uses: actions/cache@v4
        with:
          key: site-${{ hashFiles('Cargo.lock', 'src/**') }}
          restore-keys: site-
          path: |
            .tools/cargo
            target
            ~/.cargo/registry
      - name: Check the manifest, datasets and lessons
        run: cargo run --locked -- lessons public
      - run: make build
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
