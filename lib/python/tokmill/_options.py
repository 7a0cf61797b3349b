"""Each command's long options. scripts/generate_python_options.py writes this file."""

# fmt: off
# ruff: noqa: E501
import builtins
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

AnyPath = str | os.PathLike[str]
Format = Literal["megatron", "fairseq", "flat", "npy", "llmc", "hf", "parquet", "mds", "datatrove", "olmo"]


class Encode(TypedDict, total=False):
    format: Literal["megatron", "fairseq", "flat", "npy", "llmc", "hf", "parquet", "mds", "datatrove", "olmo"]
    dtype: Literal["auto", "uint16", "int32", "uint32"]
    max_tokens_per_file: int | str | None
    offsets: bool
    origins: bool
    keep: str | Sequence[str] | None
    shard: str | None
    force: bool
    update: bool
    compare: Literal["times", "content"]
    temp_dir: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    append_eos: bool
    eos_token: str | None
    bos_token: str | None
    no_template: bool
    special_tokens: Literal["match", "text", "error"]
    max_length: int | str | None
    stride: int | str | None
    chat: bool
    chat_template: AnyPath | None
    chat_var: str | Sequence[str] | None
    date: str | None
    train_on: Literal["assistant", "last", "all"]
    too_long: Literal["fail", "drop", "truncate"]
    ids: bool
    mask: bool
    where: str | Sequence[str] | None
    join: str | Sequence[str] | None
    separator: str | None
    min_tokens: int | str | None
    max_tokens: int | str | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    checkpoint_every: float | None
    no_checkpoint: bool
    threads: int | None


class Count(TypedDict, total=False):
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    append_eos: bool
    eos_token: str | None
    bos_token: str | None
    no_template: bool
    special_tokens: Literal["match", "text", "error"]
    max_length: int | str | None
    stride: int | str | None
    chat: bool
    chat_template: AnyPath | None
    chat_var: str | Sequence[str] | None
    date: str | None
    train_on: Literal["assistant", "last", "all"]
    too_long: Literal["fail", "drop", "truncate"]
    where: str | Sequence[str] | None
    join: str | Sequence[str] | None
    separator: str | None
    min_tokens: int | str | None
    max_tokens: int | str | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    threads: int | None


class Tokenize(TypedDict, total=False):
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    append_eos: bool
    eos_token: str | None
    bos_token: str | None
    no_template: bool
    special_tokens: Literal["match", "text", "error"]
    threads: int | None


class Compare(TypedDict, total=False):
    rules: Literal["file", "transformers4", "transformers5"]
    where: str | Sequence[str] | None
    join: str | Sequence[str] | None
    separator: str | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    threads: int | None


class Inspect(TypedDict, total=False):
    dict: AnyPath | None
    task: str | None
    threads: int | None


class Decode(TypedDict, total=False):
    dict: AnyPath | None
    task: str | None
    range: str | slice | builtins.range | None
    ids: bool
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    threads: int | None


class Grep(TypedDict, total=False):
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    dict: AnyPath | None
    threads: int | None


class Locate(TypedDict, total=False):
    token: int | str | None
    document: int | str | None
    threads: int | None


class Verify(TypedDict, total=False):
    vocab_size: int | str | None
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Merge(TypedDict, total=False):
    format: Literal["megatron", "fairseq", "flat", "npy", "llmc", "hf", "parquet", "mds", "datatrove", "olmo"]
    dtype: Literal["auto", "uint16", "int32", "uint32"]
    max_tokens_per_file: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Convert(TypedDict, total=False):
    format: Literal["megatron", "fairseq", "flat", "npy", "llmc", "hf", "parquet", "mds", "datatrove", "olmo"]
    dtype: Literal["auto", "uint16", "int32", "uint32"]
    max_tokens_per_file: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Select(TypedDict, total=False):
    documents: AnyPath | Iterable[int] | None
    exclude: AnyPath | Iterable[int] | None
    min_tokens: int | str | None
    max_tokens: int | str | None
    tokens: int | str | None
    seed: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Dedup(TypedDict, total=False):
    near: bool
    threshold: float | None
    shard: str | None
    stage: Literal["sign", "match", "write"]
    force: bool
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    dict: AnyPath | None
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Decontaminate(TypedDict, total=False):
    ngram: int | str | None
    force: bool
    against: AnyPath | Sequence[AnyPath] | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    where: str | Sequence[str] | None
    join: str | Sequence[str] | None
    separator: str | None
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    dict: AnyPath | None
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Mix(TypedDict, total=False):
    tokens: int | str | None
    max_epochs: float | None
    seed: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Shuffle(TypedDict, total=False):
    seed: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Split(TypedDict, total=False):
    ratios: Mapping[str, float] | str | None
    seed: int | str | None
    like: AnyPath | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Pack(TypedDict, total=False):
    pad_id: int | str | None
    force: bool
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    memory: int | str | None
    temp_dir: AnyPath | None
    threads: int | None


class Vocab(TypedDict, total=False):
    min_count: int | str | None
    max_size: int | str | None
    lowercase: bool
    drop: str | Sequence[str] | None
    replace: Mapping[str, str] | None
    from_counts: bool
    force: bool
    tokenizer: AnyPath | None
    rules: Literal["file", "transformers4", "transformers5"]
    pattern: str | None
    special: Mapping[str, int] | str | Sequence[str] | None
    memory: int | str | None
    temp_dir: AnyPath | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    threads: int | None


class Phrases(TypedDict, total=False):
    min_count: int | str | None
    threshold: float | None
    scoring: Literal["default", "npmi"]
    connector_words: AnyPath | Sequence[AnyPath] | None
    joined: AnyPath | None
    using: AnyPath | None
    apply: AnyPath | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    threads: int | None


class Train(TypedDict, total=False):
    special: Mapping[str, int] | str | Sequence[str] | None
    like: AnyPath | None
    pattern: str | None
    min_count: int | str | None
    force: bool
    memory: int | str | None
    temp_dir: AnyPath | None
    files_from: AnyPath | None
    include: str | Sequence[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "wet"]
    encoding: str | None
    key: str | None
    delimiter: str | None
    header_line: int | str | None
    no_quotes: bool
    backslash_escapes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str | None
    chunk_size: int | str | None
    shard_size: int | str | None
    threads: int | None


class FairseqPreprocess(TypedDict, total=False):
    source_lang: str | None
    target_lang: str | None
    trainpref: AnyPath | None
    validpref: AnyPath | Sequence[AnyPath] | None
    testpref: AnyPath | Sequence[AnyPath] | None
    destdir: AnyPath | None
    thresholdsrc: int | str | None
    thresholdtgt: int | str | None
    nwordssrc: int | str | None
    nwordstgt: int | str | None
    srcdict: AnyPath | None
    tgtdict: AnyPath | None
    joined_dictionary: bool
    only_source: bool
    padding_factor: int | str | None
    dict_only: bool
    align_suffix: str | None
    alignfile: AnyPath | None
    dataset_impl: Literal["mmap", "lazy", "cached", "raw"]
    task: str | None
    workers: int | str | None
    encode: AnyPath | None
    symbols: Literal["ids", "pieces"]
    shard_size: int | str | None
    encoding: str | None
    clean: str | None
    rules: Literal["file", "transformers4", "transformers5"]
    max_record: int | str | None
    force: bool
    chunk_size: int | str | None
    checkpoint_every: float | None
    no_checkpoint: bool
    threads: int | None


class MegatronPreprocess(TypedDict, total=False):
    json_keys: str | Sequence[str] | None
    append_eod: bool
    workers: int | str | None
    partitions: int | str | None
    keep_sequential_samples: bool
    shard_size: int | str | None
    tokenizer_model: AnyPath | None
    vocab_file: AnyPath | None
    merge_file: AnyPath | None
    vocab_size: int | str | None
    tokenizer_hf_no_include_special_tokens: bool
    tokenizer_special_tokens: str | Sequence[str] | None
    tiktoken_pattern: Literal["v1", "v2"]
    tiktoken_num_special_tokens: int | str | None
    null_tokenizer_eod_id: int | str | None
    rules: Literal["file", "transformers4", "transformers5"]
    max_record: int | str | None
    force: bool
    chunk_size: int | str | None
    checkpoint_every: float | None
    no_checkpoint: bool
    threads: int | None


OPTIONS: Mapping[str, type] = {
    "encode": Encode,
    "count": Count,
    "tokenize": Tokenize,
    "compare": Compare,
    "inspect": Inspect,
    "decode": Decode,
    "grep": Grep,
    "locate": Locate,
    "verify": Verify,
    "merge": Merge,
    "convert": Convert,
    "select": Select,
    "dedup": Dedup,
    "decontaminate": Decontaminate,
    "mix": Mix,
    "shuffle": Shuffle,
    "split": Split,
    "pack": Pack,
    "vocab": Vocab,
    "phrases": Phrases,
    "train": Train,
    "fairseq-preprocess": FairseqPreprocess,
    "megatron-preprocess": MegatronPreprocess,
}
