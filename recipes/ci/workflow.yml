# For GitHub Actions, on a runner that has tokmill on its PATH.
name: dataset
on: [push, pull_request]
jobs:
  check:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .dataset
          key: dataset-${{ github.sha }}
          restore-keys: dataset-
      - run: CACHE=.dataset ci/check-dataset.sh sample.sha256 sample/ -t tokenizer.json --append-eos
