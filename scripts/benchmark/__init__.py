"""The benchmark behind scripts/bench. tests/parity shares its corpora and reference libraries."""
