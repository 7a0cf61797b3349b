"""A function for each command. It returns what that prints with --json.

The options are the command's, with underscores. Its warnings become Python's, and `progress` passes
its other messages on to stderr.
"""

import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from tokmill import _options
from tokmill._options import AnyPath
from tokmill._program import Paths, Result, call, run

if sys.version_info >= (3, 11):
    from typing import Unpack
else:
    from typing_extensions import Unpack

Options = _options.Encode


def encode(
    inputs: Paths,
    tokenizer: AnyPath,
    output: AnyPath,
    *,
    progress: bool = False,
    **options: Unpack[_options.Encode],
) -> Result:
    """Tokenizes text into a dataset. After a KeyboardInterrupt, the same call resumes."""
    return call("encode", inputs, options, progress, tokenizer=tokenizer, output=output)


def count(
    inputs: Paths, tokenizer: AnyPath, *, progress: bool = False, **options: Unpack[_options.Count]
) -> Result:
    """Counts documents and tokens, and writes nothing."""
    return call("count", inputs, options, progress, tokenizer=tokenizer)


def tokenize(
    text: str, tokenizer: AnyPath, *, progress: bool = False, **options: Unpack[_options.Tokenize]
) -> Result:
    """The pieces and ids of a text."""
    return call("tokenize", "-", options, progress, stdin=text, tokenizer=tokenizer)


def compare(
    inputs: Paths,
    tokenizers: Paths,
    *,
    progress: bool = False,
    **options: Unpack[_options.Compare],
) -> Result:
    """How well each tokenizer fits each input."""
    return call("compare", inputs, options, progress, tokenizer=tokenizers)


def inspect(
    prefix: AnyPath, *, progress: bool = False, **options: Unpack[_options.Inspect]
) -> Result:
    """Describes a dataset."""
    return call("inspect", prefix, options, progress)


def decode(
    prefix: AnyPath, *, progress: bool = False, **options: Unpack[_options.Decode]
) -> Result:
    """A dataset's sequences as text or ids, all in memory. See `range`."""
    return call("decode", prefix, options, progress)


def grep(
    prefix: AnyPath, text: str, *, progress: bool = False, **options: Unpack[_options.Grep]
) -> Result:
    """The documents that hold a text."""
    return call("grep", prefix, options, progress, text=text)


def locate(
    prefix: AnyPath, *, progress: bool = False, **options: Unpack[_options.Locate]
) -> Result:
    """Where a `token` or a `document` came from."""
    return call("locate", prefix, options, progress)


def verify(
    prefix: AnyPath, *, progress: bool = False, **options: Unpack[_options.Verify]
) -> Result:
    """Raises an Error unless the dataset is sound."""
    return call("verify", prefix, options, progress)


def merge(
    prefixes: Paths, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Merge]
) -> Result:
    """Joins datasets, or the shards of one job."""
    return call("merge", prefixes, options, progress, output=output)


def convert(
    prefix: AnyPath, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Convert]
) -> Result:
    """Writes a dataset in another format or type."""
    return call("convert", prefix, options, progress, output=output)


def select(
    prefix: AnyPath, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Select]
) -> Result:
    """Keeps some of a dataset's documents. `documents` and `exclude` may be lists of numbers."""
    chosen: dict[str, object] = {**options}
    with tempfile.TemporaryDirectory(prefix="tokmill-") as folder:
        for name in ("documents", "exclude"):
            numbers = chosen.get(name)
            if isinstance(numbers, Iterable) and not isinstance(numbers, str):
                chosen[name] = Path(folder, name)
                Path(folder, name).write_text("".join(f"{number}\n" for number in numbers))
        return call("select", prefix, chosen, progress, output=output)


def dedup(
    prefixes: Paths, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Dedup]
) -> Result:
    """Keeps the first of equal or similar documents."""
    return call("dedup", prefixes, options, progress, output=output)


def decontaminate(
    prefix: AnyPath,
    output: AnyPath,
    *,
    progress: bool = False,
    **options: Unpack[_options.Decontaminate],
) -> Result:
    """Drops documents that share a run of words with the texts of `against`."""
    return call("decontaminate", prefix, options, progress, output=output)


def mix(
    shares: Mapping[str, float] | Mapping[Path, float],
    output: AnyPath,
    *,
    progress: bool = False,
    **options: Unpack[_options.Mix],
) -> Result:
    """Interleaves datasets, each with its share of the tokens."""
    return call(
        "mix",
        [f"{prefix}={weight}" for prefix, weight in shares.items()],
        options,
        progress,
        output=output,
    )


def shuffle(
    prefix: AnyPath, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Shuffle]
) -> Result:
    """Puts a dataset's documents in a random order."""
    return call("shuffle", prefix, options, progress, output=output)


def split(
    prefix: AnyPath,
    output: AnyPath | None = None,
    *,
    progress: bool = False,
    **options: Unpack[_options.Split],
) -> Result:
    """Divides a dataset by `ratios`, or `like` another."""
    return call("split", prefix, options, progress, output=output)


def pack(
    prefix: AnyPath,
    output: AnyPath,
    length: int | str,
    *,
    progress: bool = False,
    **options: Unpack[_options.Pack],
) -> Result:
    """Packs documents into rows of a length."""
    return call("pack", prefix, options, progress, output=output, length=length)


def vocab(
    inputs: Paths, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Vocab]
) -> Result:
    """Counts words."""
    return call("vocab", inputs, options, progress, output=output)


def phrases(
    inputs: Paths, output: AnyPath, *, progress: bool = False, **options: Unpack[_options.Phrases]
) -> Result:
    """Finds phrases, or joins them in a text."""
    return call("phrases", inputs, options, progress, output=output)


def train(
    inputs: Paths,
    output: AnyPath,
    vocab_size: int | str,
    *,
    progress: bool = False,
    **options: Unpack[_options.Train],
) -> Result:
    """Trains a BPE tokenizer."""
    return call("train", inputs, options, progress, output=output, vocab_size=vocab_size)


def fairseq_preprocess(
    *, progress: bool = False, **options: Unpack[_options.FairseqPreprocess]
) -> Result:
    """Stands in for fairseq's command."""
    return call("fairseq-preprocess", [], options, progress)


def megatron_preprocess(
    input: AnyPath,
    output_prefix: AnyPath,
    tokenizer_type: str,
    *,
    progress: bool = False,
    **options: Unpack[_options.MegatronPreprocess],
) -> Result:
    """Stands in for Megatron-LM's preprocess_data.py."""
    return call(
        "megatron-preprocess",
        [],
        options,
        progress,
        input=input,
        output_prefix=output_prefix,
        tokenizer_type=tokenizer_type,
    )


def completions(shell: Literal["bash", "zsh", "fish"]) -> str:
    """The completion script for a shell."""
    return run(["completions", shell]).decode()


def manual() -> str:
    """The man page."""
    return run(["manual"]).decode()


def fairseq_folder() -> str:
    """The folder to put in PATH so that `fairseq-preprocess` is tokmill's."""
    return str(Path(__file__).parent / "libexec" / "tokmill")
