name: Checks

on:
  push:
    # pages.yml runs these checks for main, and release.yml for a tag.
    branches-ignore: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # The oldest Rust that Cargo.toml allows. Debian has the fonts that the layout tests measure with.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt && rustup target add wasm32-unknown-unknown
      # Firefox does not start as root in another user's home.
      - run: HOME=/root .ci/run
      - name: Keep the site that was tested
        uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist
      - name: Keep the screenshots of failed tests
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-results
          path: test-results
          if-no-files-found: ignore
