name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  site-and-package:
    needs: checks
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: site
      - name: The tag must name the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version site/package.json)"
      - run: tar -czf "highwater-site-$GITHUB_REF_NAME.tar.gz" site
      - run: npm pack ./site
      - uses: actions/upload-artifact@v4
        with:
          name: release-site-and-package
          path: highwater-*gz

  command:
    needs: checks
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, file: highwater }
          - { os: macos-latest, target: aarch64-apple-darwin, file: highwater }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, file: highwater.exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      FILE: ${{ matrix.file }}
    steps:
      # Tables and scripts are compiled in, and must keep their line endings on Windows.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - run: cargo +stable build --release --locked --package highwater --target "$TARGET"
      - name: Archive it with its licence
        run: |
          name="highwater-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name"
          cp "target/$TARGET/release/$FILE" README.md LICENSE NOTICE "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.target }}
          path: highwater-*.tar.gz

  draft:
    needs: [site-and-package, command]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes highwater-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
