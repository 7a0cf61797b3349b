# Builds and tests the packages of a tag, and keeps them as the run's artifacts. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Check that the tag is the version
        run: grep -F "project(tokmill VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: scripts/test
      - run: scripts/package --test
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/dist/tokmill*
          if-no-files-found: error
  conda:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/package --conda
      - uses: actions/upload-artifact@v4
        with:
          name: conda
          path: build/conda/linux-64/*.conda
          if-no-files-found: error
