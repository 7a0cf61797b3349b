"""One run of the library that `tokmill COMMAND` stands in for, in a process of its own.

python -m benchmark.learning_peer vocab|phrases|train CORPUS OUTPUT [VOCABULARY_SIZE]

Writes what it learned as JSON, and prints the seconds taken; start-up, imports and that writing are
left out. gensim reads plain lines, and Hugging Face JSONL.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from gensim.models import Phrases, Word2Vec  # type: ignore[import-untyped]
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from benchmark.storage import read_jsonl


def sentences(corpus: Path) -> Iterator[list[str]]:
    """Faster than gensim's LineSentence, and it cuts no long line."""
    with corpus.open(encoding="utf-8") as lines:
        yield from map(str.split, lines)


def vocab(corpus: Path) -> Callable[[], object]:
    model = Word2Vec()
    model.scan_vocab(sentences(corpus))
    return lambda: model.raw_vocab


def phrases(corpus: Path) -> Callable[[], object]:
    scores = Phrases(sentences(corpus)).export_phrases()
    return lambda: scores


def train(corpus: Path, size: str) -> Callable[[], object]:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=int(size),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(read_jsonl(corpus), trainer)
    return lambda: json.loads(tokenizer.to_str())["model"]


def main(command: str, corpus: str, output: str, *options: str) -> None:
    learners: dict[str, Callable[..., Callable[[], object]]] = {
        learner.__name__: learner for learner in (vocab, phrases, train)
    }
    start = time.perf_counter()
    result = learners[command](Path(corpus), *options)
    print(time.perf_counter() - start)
    Path(output).write_text(json.dumps(result()))


if __name__ == "__main__":
    main(*sys.argv[1:])
