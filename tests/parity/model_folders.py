"""Small model folders of every tokenizer class, in each combination of files and settings."""

import json
import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sentencepiece
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as pre

from trained import lines

QWEN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
CLIP = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
END = "<|endoftext|>"
FAIRSEQ = ("<s>", "<pad>", "</s>", "<unk>", "<mask>")
COHERE = (
    "<PAD>",
    "<UNK>",
    "<CLS>",
    "<SEP>",
    "<MASK_TOKEN>",
    "<BOS_TOKEN>",
    "<|END_OF_TURN_TOKEN|>",
)
WHISPER = (END, "<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")
BERT = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


@dataclass(frozen=True)
class Family:
    """How the models of a class are usually published."""

    tokenizer_class: str
    model_type: str
    style: str
    special: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    config: tuple[tuple[str, object], ...] = ()


OPT = (("add_bos_token", True), *((f"{role}_token", "</s>") for role in ("bos", "eos", "unk")))
ROBERTA = {"style": "gpt2", "special": FAIRSEQ, "before": ("<s>",), "after": ("</s>",)}
WORDPIECE = {"style": "bert", "special": BERT, "before": ("[CLS]",), "after": ("[SEP]",)}
FAMILIES = {
    "gpt2": Family("GPT2Tokenizer", "gpt2", "gpt2", (END,)),
    "opt": Family("GPT2Tokenizer", "opt", "gpt2", FAIRSEQ, ("</s>",), config=OPT),
    "codegen": Family("CodeGenTokenizer", "phi", "gpt2", (END,)),
    "olmo2": Family("GPT2Tokenizer", "olmo2", "qwen", (END,)),
    "whisper": Family("WhisperTokenizer", "whisper", "gpt2", WHISPER, WHISPER[1::3], (END,)),
    "roberta": Family("RobertaTokenizer", "roberta", **ROBERTA),
    "bart": Family("BartTokenizer", "bart", **ROBERTA),
    "longformer": Family("LongformerTokenizer", "longformer", **ROBERTA),
    "led": Family("LEDTokenizer", "led", **ROBERTA),
    "qwen2": Family("Qwen2Tokenizer", "qwen2", "qwen", (END,)),
    "qwen3.5": Family("Qwen3_5Tokenizer", "qwen3_5", "qwen", (END,)),
    "neox": Family("GPTNeoXTokenizer", "gpt_neox", "neox", (END, "<|padding|>")),
    "cohere": Family("CohereTokenizer", "cohere", "cohere", COHERE, ("<BOS_TOKEN>",)),
    "clip": Family(
        "CLIPTokenizer", "clip", "clip", ("<|startoftext|>", END), ("<|startoftext|>",), (END,)
    ),
    "plain": Family("PreTrainedTokenizerFast", "llama", "qwen", FAIRSEQ, ("<s>",)),
    "deepseek": Family("LlamaTokenizerFast", "deepseek_v3", "qwen", FAIRSEQ),
    "llama": Family("LlamaTokenizer", "llama", "llama", ("<unk>", "<s>", "</s>"), ("<s>",)),
    "phi3": Family("LlamaTokenizer", "phi3", "llama", ("<unk>", "<s>", "</s>"), ("<s>",)),
    "gemma": Family(
        "GemmaTokenizer", "gemma", "gemma", ("<pad>", "<eos>", "<bos>", "<unk>"), ("<bos>",)
    ),
    "t5": Family("T5Tokenizer", "t5", "t5", ("<pad>", "</s>", "<unk>"), after=("</s>",)),
    "xlm-r": Family("XLMRobertaTokenizer", "xlm-roberta", "xlm-r", FAIRSEQ, ("<s>",), ("</s>",)),
    "bert": Family("BertTokenizer", "bert", **WORDPIECE),
    "distilbert": Family("DistilBertTokenizer", "distilbert", **WORDPIECE),
    "electra": Family("ElectraTokenizer", "electra", **WORDPIECE),
    "mobilebert": Family("MobileBertTokenizer", "mobilebert", **WORDPIECE),
    "squeezebert": Family("SqueezeBertTokenizer", "squeezebert", **WORDPIECE),
}

VERBATIM = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
FALLBACK = {
    "model_type": "bpe",
    "byte_fallback": True,
    "allow_whitespace_only_pieces": True,
    **VERBATIM,
}
GEMMA_IDS = {
    "pad_id": 0,
    "eos_id": 1,
    "bos_id": 2,
    "unk_id": 3,
    "bos_piece": "<bos>",
    "eos_piece": "<eos>",
}
SENTENCEPIECE = {
    "llama": ("tokenizer.model", FALLBACK),
    "gemma": (
        "tokenizer.model",
        {
            **FALLBACK,
            **GEMMA_IDS,
            "add_dummy_prefix": False,
            "user_defined_symbols": ["<mask>", "\n"],
        },
    ),
    "t5": ("spiece.model", {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}),
    "xlm-r": ("sentencepiece.bpe.model", {}),
}


def _steps(style: str) -> tuple[object, object]:
    byte_level = pre.ByteLevel(add_prefix_space=False)
    unsplit = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    nfc, lower = normalizers.NFC(), normalizers.Lowercase()
    marked = normalizers.Replace(" ", "▁")
    words = pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()])
    return {
        "gpt2": (None, byte_level),
        "neox": (nfc, byte_level),
        "qwen": (nfc, pre.Sequence([pre.Split(Regex(QWEN), "isolated"), unsplit])),
        "cohere": (nfc, pre.Sequence([pre.Digits(True), byte_level])),
        "clip": (
            normalizers.Sequence([nfc, normalizers.Replace(Regex(r"\s+"), " "), lower]),
            pre.Sequence([pre.Split(Regex(CLIP), "removed", invert=True), byte_level]),
        ),
        "bert": (normalizers.BertNormalizer(), pre.BertPreTokenizer()),
        "llama": (normalizers.Sequence([normalizers.Prepend("▁"), marked]), None),
        "gemma": (marked, None),
        "t5": (normalizers.NFKC(), words),
        "xlm-r": (normalizers.NFKC(), words),
    }[style]


def _from_sentencepiece(family: Family, folder: Path) -> models.Model:
    name, options = SENTENCEPIECE[family.style]
    with (folder / name).open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines()[:1500]),
            model_writer=file,
            vocab_size=900,
            minloglevel=2,
            character_coverage=0.99,
            num_threads=1,
            hard_vocab_limit=False,
            **options,
        )
    model = sentencepiece.SentencePieceProcessor(str(folder / name))
    scored = [(model.id_to_piece(i), model.get_score(i)) for i in range(len(model))]
    if family.style == "t5":
        return models.Unigram([*scored, *((f"<extra_id_{99 - i}>", 0.0) for i in range(100))], 2)
    if family.style == "xlm-r":
        return models.Unigram([*((t, 0.0) for t in FAIRSEQ[:4]), *scored[3:], ("<mask>", 0.0)], 3)
    ids = {piece: i for i, (piece, _) in enumerate(scored)}
    halves = ((piece[:cut], piece[cut:]) for piece in ids for cut in range(1, len(piece)))
    merges = [(left, right) for left, right in halves if left in ids and right in ids]
    return models.BPE(ids, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)


@cache
def published(name: str, root: Path) -> Path:
    """A folder with a tokenizer.json and the class's own files, but no config."""
    family, folder = FAMILIES[name], root / name
    folder.mkdir()
    options = {"vocab_size": 900, "show_progress": False, "special_tokens": list(family.special)}
    trainer = None
    if family.style in SENTENCEPIECE:
        tokenizer = Tokenizer(_from_sentencepiece(family, folder))
    elif family.style == "bert":
        tokenizer, trainer = Tokenizer(models.WordPiece()), trainers.WordPieceTrainer(**options)
    else:
        suffix = {"end_of_word_suffix": "</w>"} if family.style == "clip" else {}
        tokenizer = Tokenizer(models.BPE(**suffix, **({"unk_token": END} if suffix else {})))
        trainer = trainers.BpeTrainer(
            initial_alphabet=pre.ByteLevel.alphabet(), **options, **suffix
        )
        tokenizer.decoder = decoders.ByteLevel()
    tokenizer.normalizer, tokenizer.pre_tokenizer = _steps(family.style)
    if trainer:
        tokenizer.train_from_iterator(lines()[:1500], trainer)
        tokenizer.model.save(str(folder))
    extra = [f"<extra_id_{i}>" for i in range(100)] if family.style == "t5" else []
    tokenizer.add_special_tokens([*family.special, *extra])
    marks = [(token, tokenizer.token_to_id(token)) for token in {*family.before, *family.after}]
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[*family.before, "$A", *family.after], special_tokens=marks
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def _token(content: str, **flags: bool) -> dict[str, object]:
    usual = dict.fromkeys(["lstrip", "rstrip", "single_word", "normalized"], False)
    return {"content": content, **usual, "special": True, **flags}


def _variations(listed: dict[str, dict], end: int) -> dict[str, dict[str, dict]]:
    """By name, what each adds to which config. `listed` are tokenizer.json's added tokens."""
    more = {
        str(end): _token("<|user|>"),
        str(end + 1): _token("tokmill", special=False, normalized=True),
    }
    stripping = {number: token | {"rstrip": True} for number, token in listed.items()}
    settings = {
        "prefix": {"add_prefix_space": True},
        "no prefix": {"add_prefix_space": False},
        "null prefix": {"add_prefix_space": None},
        "bos": {"add_bos_token": True},
        "no bos": {"add_bos_token": False},
        "eos": {"add_eos_token": True},
        "legacy": {"legacy": True},
        "not legacy": {"legacy": False},
        "cased": {"do_lower_case": False},
        "accents": {"strip_accents": False, "tokenize_chinese_chars": False},
        "listed": {"added_tokens_decoder": listed},
        "more listed": {"added_tokens_decoder": listed | more},
        "only more listed": {"added_tokens_decoder": more},
        "other flags": {"added_tokens_decoder": stripping},
        "new pad": {"pad_token": "<|pad|>"},
        "flagged pad": {"pad_token": {"__type": "AddedToken", **_token("<|pad|>", lstrip=True)}},
        "additional": {"additional_special_tokens": ["<|a|>", "<|b|>"]},
        "own role": {"image_token": "<|image|>"},
        "own roles": {"extra_special_tokens": {"image_token": "<|image|>"}},
        "saved roles": {"model_specific_special_tokens": {"audio_token": "<|a|>"}},
        "split": {"split_special_tokens": True},
        "from slow": {"from_slow": True},
    }
    return {
        **{name: {"tokenizer_config.json": members} for name, members in settings.items()},
        "map": {
            "special_tokens_map.json": {
                "pad_token": "<|pad|>",
                "additional_special_tokens": ["<|b|>"],
            }
        },
        "flagged map": {"special_tokens_map.json": {"mask_token": _token("<|a|>", rstrip=True)}},
        "added": {"added_tokens.json": {"<|user|>": end, "tokmill": end + 1}},
        "no class": {"tokenizer_config.json": {"tokenizer_class": None}},
        "no type": {"config.json": {}},
        "other type": {"config.json": {"model_type": "mistral"}},
    }


# In these, one version cannot load the folder, both drop a token, or both change the same steps.
TELLING_MIXES = [
    ["from slow", "more listed"],
    ["from slow", "only more listed", "prefix"],
    ["no prefix", "more listed"],
]


def folders(name: str, root: Path, mixes: int) -> Iterator[tuple[str, Path]]:
    """Each variation alone, and some seeded mixes, with each choice of files."""
    family, source = FAMILIES[name], published(name, root)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    added = json.loads(tokenizer.to_str())["added_tokens"]
    listed = {str(token.pop("id")): token for token in added}
    variations = _variations(listed, tokenizer.get_vocab_size())
    rng = random.Random(name)
    choices = [
        [],
        *([one] for one in variations),
        *TELLING_MIXES,
        *(rng.sample(list(variations), 3) for _ in range(mixes)),
    ]
    for number, chosen in enumerate(choices):
        configs: dict[str, dict] = {
            "tokenizer_config.json": {
                "tokenizer_class": family.tokenizer_class,
                **dict(family.config),
            },
            "config.json": {"model_type": family.model_type},
        }
        for variation in chosen:
            for file, members in variations[variation].items():
                configs[file] = configs.get(file, {}) | members if members else {}
        for files in ("all files", "no tokenizer.json"):
            folder = root / f"folder-{number}-{files[0]}"
            shutil.copytree(source, folder)
            if files != "all files":
                (folder / "tokenizer.json").unlink()
            for file, members in configs.items():
                if members:
                    (folder / file).write_text(json.dumps(members))
            yield ", ".join([*chosen, files]), folder
            shutil.rmtree(folder)
