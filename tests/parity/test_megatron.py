"""megatron-preprocess against Megatron-Core's classes, and the real script's recorded outputs."""

import base64
import json
import shlex
from collections.abc import Callable
from itertools import chain, pairwise
from pathlib import Path

import pytest
from tokenizers import SentencePieceBPETokenizer
from tokenizers.processors import TemplateProcessing

from benchmark.catalog import hub_file
from benchmark.dataset import read_documents, read_header
from benchmark.storage import write_jsonl
from samples import SMALL, Samples, shared_cases
from tokmill_cli import run
from trained import trained_tokenizers

Options = dict[str, object]  # By the names that Megatron's parser gives its flags.

RECORDED = Path(__file__).parents[3] / "shared/cases/megatron"
COMMANDS = (RECORDED / "commands.txt").read_text().splitlines() if RECORDED.is_dir() else []
GPT2 = "openai-community/gpt2"
SPECIALS = ["<|endoftext|>", "<s>", "</s>", "[SEP]", "[MASK]", "<extra_id_7>", "<SPECIAL_20>"]


def hub_folder(repository: str, *files: str) -> Path:
    for file in ("config.json", *files):
        hub_file(repository, file)
    return hub_file(repository, "tokenizer.json").parent


def hugging_face(repository: str, **options: object) -> Callable[[Path], Options]:
    return lambda _: {"tokenizer_model": hub_folder(repository), **options}


def gpt2(**options: object) -> Callable[[Path], Options]:
    def provide(_: Path) -> Options:
        folder = hub_folder(GPT2, "vocab.json", "merges.txt")
        return {"vocab_file": folder / "vocab.json", "merge_file": folder / "merges.txt", **options}

    return provide


def bert(name: str, **options: object) -> Callable[[Path], Options]:
    repository = f"google-bert/bert-base-{name}"
    return lambda _: {"vocab_file": hub_folder(repository, "vocab.txt") / "vocab.txt", **options}


def sentencepiece(repository: str, file: str) -> Callable[[Path], Options]:
    return lambda _: {"tokenizer_model": hub_file(repository, file)}


def trained(suffix: str, name: str = "") -> Path:
    return next(t for t in trained_tokenizers() if t.suffix == suffix and name in t.name).path


def llama_class(**settings: object) -> Callable[[Path], Options]:
    """A file in Llama 2's style, whose steps Transformers replaces by those of its class."""

    def provide(folder: Path) -> Options:
        tokenizer = SentencePieceBPETokenizer()
        special = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
        tokenizer.train_from_iterator(shared_cases(), special_tokens=special, show_progress=False)
        spec = json.loads(tokenizer.to_str())
        spec["added_tokens"] = spec["added_tokens"][:3]
        spec["model"] |= {"byte_fallback": True, "fuse_unk": True}
        spec["post_processor"] = json.loads(
            TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)]).__getstate__()
        )
        config = {"tokenizer_class": "LlamaTokenizer", "eos_token": "</s>", **settings}
        (folder / "tokenizer.json").write_text(json.dumps(spec))
        (folder / "tokenizer_config.json").write_text(json.dumps(config))
        return {"tokenizer_model": folder}

    return provide


def tiktoken(**options: object) -> Callable[[Path], Options]:
    def provide(folder: Path) -> Options:
        rows = map(str.split, trained(".tiktoken").read_text().splitlines())
        tokens = [base64.b64decode(token) for token, _ in rows]
        ranked = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *tokens])
        entries = [
            {"rank": rank, "token_bytes": base64.b64encode(token).decode(), "token_str": None}
            for rank, token in enumerate(ranked)
        ]
        (folder / "ranks.json").write_text(json.dumps(entries))
        # Fewer than the file has, so that it is cut.
        size = 1000 + len(entries) - 20
        return {"tokenizer_model": folder / "ranks.json", "vocab_size": size, **options}

    return provide


PLAIN = {"tokenizer_hf_no_include_special_tokens": True}
TOKENIZERS: dict[str, Callable[[Path], Options]] = {
    "HuggingFaceTokenizer gpt2": hugging_face(GPT2),
    "HuggingFaceTokenizer roberta": hugging_face("FacebookAI/roberta-base"),
    "HuggingFaceTokenizer roberta plain": hugging_face("FacebookAI/roberta-base", **PLAIN),
    "HuggingFaceTokenizer bert": hugging_face("google-bert/bert-base-multilingual-cased"),
    "HuggingFaceTokenizer smollm": hugging_face("HuggingFaceTB/SmolLM2-135M-Instruct"),
    "HuggingFaceTokenizer llama": llama_class(legacy=False),
    "HuggingFaceTokenizer llama legacy": llama_class(legacy=True),
    "GPT2BPETokenizer": gpt2(),
    "BertWordPieceLowerCase": bert("uncased"),
    "BertWordPieceLowerCase plain": bert("uncased", **PLAIN),
    "BertWordPieceCase": bert("cased"),
    "SentencePieceTokenizer": sentencepiece("google-t5/t5-small", "spiece.model"),
    "GPTSentencePieceTokenizer": sentencepiece(
        "FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"
    ),
    "Llama2Tokenizer": lambda _: {"tokenizer_model": trained(".model", "byte-fallback")},
    "TikTokenizer": tiktoken(),
    "TikTokenizer v1": tiktoken(tiktoken_pattern="v1"),
}


def preprocess(options: Options, texts: list[str], folder: Path) -> Path:
    write_jsonl(folder / "in.jsonl", texts)
    flags = ["--input", "in.jsonl", "--output-prefix", "out", "--workers", "2", "--append-eod"]
    for name, value in options.items():
        flags += ["--" + name.replace("_", "-"), *([] if value is True else [str(value)])]
    run("megatron-preprocess", *flags, cwd=folder)
    return folder / "out_text_document"


def assert_same_ids(megatron, options: Options, texts: list[str], folder: Path) -> None:
    expected = megatron.call("tokenize", options, texts, cwd=folder)
    prefix = preprocess(options, texts, folder)
    assert read_header(prefix)[0] == expected["dtype"]
    for text, ids, document in zip(texts, expected["ids"], read_documents(prefix), strict=True):
        assert document == ([[*ids, expected["eod"]]] if ids else []), ascii(text[:200])


@pytest.mark.parametrize("name", TOKENIZERS)
def test_tokenizer_type(name, megatron, tmp_path):
    options = {"tokenizer_type": name.split()[0], **TOKENIZERS[name](tmp_path)}
    texts = Samples(name, SPECIALS, SMALL).of("cases", "mixes", "real")
    assert_same_ids(megatron, options, [" a ".join(SPECIALS), *texts], tmp_path)


@pytest.mark.parametrize("size", [101, 65_499, 65_500, 200_000])
def test_null_tokenizer(size, megatron, tmp_path):
    options = {"tokenizer_type": "NullTokenizer", "vocab_size": size}
    assert_same_ids(megatron, options, ["5 6 007", "0", f"{size - 2} {size - 1}"], tmp_path)


def test_gpt_dataset_draws_samples(megatron, tmp_path):
    # Every id differs, so each one's successor is known however the documents are shuffled.
    documents = [range(start, start + 3 + start % 17) for start in range(0, 2000, 20)]
    options, end = {"tokenizer_type": "NullTokenizer", "vocab_size": 3000}, 2999
    prefix = preprocess(options, [" ".join(map(str, ids)) for ids in documents], tmp_path)
    samples = megatron.call("gpt_samples", options, prefix, 16, cwd=tmp_path)

    tokens = sum(len(ids) + 1 for ids in documents)
    assert [len(sample) for sample in samples] == [17] * ((tokens - 1) // 16)
    neighbours = {pair for ids in documents for pair in pairwise([end, *ids, end])}
    drawn = list(chain.from_iterable(map(pairwise, samples)))
    assert len(set(drawn)) == len(drawn)
    assert set(drawn) <= neighbours


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[3])
def test_recorded_output(command, pytestconfig, tmp_path):
    tokenizers = pytestconfig.getoption("tokenizers")
    arguments = shlex.split(command)
    models = [a.removeprefix("tokenizers/") for a in arguments if a.startswith("tokenizers/")]
    if models:
        if tokenizers is None or not (tokenizers / models[0]).exists():
            pytest.skip(f"no folder of tokenizers with {models[0]} was given")
        (tmp_path / "tokenizers").symlink_to(tokenizers.absolute())
    for source in RECORDED.glob("*.jsonl"):
        (tmp_path / source.name).symlink_to(source)
    run("megatron-preprocess", *arguments, cwd=tmp_path)

    outputs = arguments[arguments.index("--output-prefix") + 1] + "_*"
    ours, theirs = ({f.name: f.read_bytes() for f in d.glob(outputs)} for d in (tmp_path, RECORDED))
    assert theirs
    assert ours == theirs
