"""The real fairseq's commands, for remote.py to serve in the environment that has fairseq."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from fairseq.examples.roberta import multiprocessing_bpe_encoder
from fairseq_cli import preprocess as preprocess_cli

logging.getLogger().handlers = [logging.NullHandler()]


def _run(main: Callable[[], None], arguments: list[str]) -> None:
    with mock.patch.object(sys, "argv", ["fairseq", *arguments]):
        main()


def preprocess(arguments: list[str]) -> None:
    try:
        _run(preprocess_cli.cli_main, arguments)
    finally:
        # Or each later run would also write to this one's preprocess.log.
        while preprocess_cli.logger.handlers:
            preprocess_cli.logger.handlers.pop().close()


def gpt2_encode(encoder_json: str, vocab_bpe: str, source: str, output: str) -> None:
    """The first step of the RoBERTa recipe."""
    files = ["--encoder-json", encoder_json, "--vocab-bpe", vocab_bpe]
    files += ["--inputs", source, "--outputs", output]
    _run(multiprocessing_bpe_encoder.main, [*files, "--keep-empty", "--workers", "1"])


def train(arguments: list[str]) -> str:
    """What fairseq-train logged."""
    from fairseq_cli import train as train_cli

    _run(train_cli.cli_main, [*arguments, "--log-file", "train.log"])
    return Path("train.log").read_text()
