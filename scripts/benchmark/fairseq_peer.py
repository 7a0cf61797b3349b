"""One run of the real fairseq, in the environment that has it.

python -m benchmark.fairseq_peer TEXT DESTDIR WORKERS [ENCODER_JSON VOCAB_BPE]

With a vocabulary it follows the RoBERTa recipe: the GPT-2 encoder script, then fairseq-preprocess.
Prints the seconds taken, on the last line; start-up and imports are left out.
"""

import sys
import time

from fairseq.examples.roberta import multiprocessing_bpe_encoder  # type: ignore[import-not-found]
from fairseq_cli import preprocess  # type: ignore[import-not-found]


def main(text: str, destdir: str, workers: str, *vocabulary: str) -> None:
    start = time.perf_counter()
    if vocabulary:
        encoded = f"{destdir}.bpe"
        sys.argv[1:] = ["--encoder-json", vocabulary[0], "--vocab-bpe", vocabulary[1]]
        sys.argv += ["--inputs", text, "--outputs", encoded, "--keep-empty", "--workers", workers]
        multiprocessing_bpe_encoder.main()
        text = encoded
    sys.argv[1:] = ["--only-source", "--trainpref", text, "--destdir", destdir]
    sys.argv += ["--workers", workers]
    preprocess.cli_main()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
