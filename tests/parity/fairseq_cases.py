"""Command lines for fairseq-preprocess, with the files that they read."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field

SPACES = [*"\t\v\f\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"]
SPACES += map(chr, range(0x2000, 0x200B))
NOT_SPACES = [*"\0\x08\x0e\x1b\x7f\x84\x86\xa1\u1681\u180e\u1ffe\u200b\u2027\u2060\u3001\ufeff"]
SPECIALS = "<s> a </s> <pad> b <unk>\n<unk> <unk> <mask> <cls> <sep> a\n</s>\n"


def sentences(language: str, count: int, seed: str) -> str:
    """Frequent and rare words, many with equal counts, and some that both languages have."""
    rng = random.Random(f"{language} {seed}")
    stems = [language, "both", "Ü", "語", "\uff21", "😀", "a-word-of-more-than-sixteen-bytes"]

    def word() -> str:
        return f"{rng.choice(stems)}{int(rng.paretovariate(0.7))}"

    return "".join(" ".join(word() for _ in range(rng.randint(3, 12))) + "\n" for _ in range(count))


def alignments(count: int) -> str:
    rng = random.Random(count)
    pairs = [f"{source}-{target}" for source in range(3) for target in range(3)]
    return "".join(" ".join(rng.sample(pairs, rng.randint(0, 4))) + "\n" for _ in range(count))


SPLITS = {"train": 200, "valid": 20, "dev": 11, "test": 30}
CORPUS = {
    **{f"{s}.{lang}": sentences(lang, n, s) for s, n in SPLITS.items() for lang in ("de", "en")},
    **{split: sentences("xx", count, split) for split, count in SPLITS.items()},
    **{f"{split}.align": alignments(SPLITS[split]) for split in ("train", "valid")},
    "de.dict": "de1 9\nboth1 70\nÜ1 3\nnever 0\n語2 5\n",
    "en.dict": "both2 4\nen1 4\n😀1 1\n",
}

PAIR = "-s de -t en --trainpref train --validpref valid --testpref test"
MONO = "--only-source --trainpref train --validpref valid"
GIVEN = f"{MONO} --srcdict given"


@dataclass(frozen=True)
class Case:
    flags: str
    files: Mapping[str, str] = field(default_factory=dict)  # Besides or in place of CORPUS's.


def text(train: str, flags: str = "") -> Case:
    return Case(f"{MONO} {flags}", {"train": train, "valid": f"unseen a\n{train}"})


def dictionary(content: str, flags: str = "") -> Case:
    return Case(f"{GIVEN} {flags}", {"given": content, "train": f"a b c\n{SPECIALS}"})


def types(count: int) -> Case:
    """A dictionary of `count` symbols, the four special ones included."""
    words = "".join(f"w{number} 1\n" for number in range(count - 4))
    return Case(GIVEN, {"given": words, "train": f"w0 w{count - 5} w{count}\n"})


FLAGS = [
    PAIR,
    MONO,
    "--trainpref train --srcdict de.dict --tgtdict en.dict",
    "--trainpref train --joined-dictionary",
    "--trainpref train",
    "-s de --only-source --trainpref train",
    "-s de -t de --trainpref train",
    "-s de -t en --trainpref train --validpref valid,dev --testpref test,dev,valid",
    "-s de -t en --testpref test --srcdict de.dict --tgtdict en.dict",
    "--source-lang=de --target-lang=en --trainpref=train --joined-dictionary --padding-factor=16",
    f"{MONO} --dataset-impl raw",
    f"{MONO} --dict-only",
    *(
        f"{PAIR} {flags}"
        for flags in [
            "--only-source",
            "--only-source --joined-dictionary",
            "--workers 3",
            "--dict-only",
            "--thresholdsrc 2 --thresholdtgt 5",
            "--thresholdsrc 100000",
            "--nwordssrc 20 --nwordstgt 33",
            "--nwordssrc 0 --nwordstgt 3",
            "--nwordssrc 4 --nwordstgt -1",
            "--nwordssrc 30 --thresholdsrc 20 --padding-factor 1",
            "--padding-factor 0",
            "--padding-factor 128",
            "--joined-dictionary",
            "--joined-dictionary --nwordssrc 40 --nwordstgt 10 --thresholdtgt 50",
            "--joined-dictionary --srcdict de.dict",
            "--joined-dictionary --tgtdict en.dict",
            "--srcdict de.dict --nwordssrc 6 --thresholdsrc 5",
            "--tgtdict en.dict",
            "--align-suffix align",
            "--align-suffix align --dataset-impl lazy",
            "--align-suffix align --validpref valid,dev",
            "--alignfile train.align",
            "--alignfile train.align --thresholdsrc 9 --thresholdtgt 9",
            "--alignfile train.align --dataset-impl raw",
            "--seed 3 --fp16 --cpu --log-format json --bpe fastbpe --tokenizer moses",
            *(f"--dataset-impl {impl}" for impl in ("mmap", "lazy", "cached", "raw")),
        ]
    ),
]

TASKS = [
    "translation",
    "language_modeling",
    "masked_lm",
    "cross_lingual_lm",
    "legacy_masked_lm",
    "translation_from_pretrained_xlm",
    "sentence_prediction",
]

AWKWARD = {
    "spaces": text("".join(f"{s}a{s}b{s}{s}c{s}\n{s}\n" for s in SPACES)),
    "not spaces": text("".join(f"{s}a{s}b {s} c{s}\n" for s in NOT_SPACES)),
    "line ends": text("a\rb\nc\r\nd\r\r\ne\n\rf\r"),
    "lone CR in a pair": Case(PAIR, {"train.de": "a\rb\nc\n", "train.en": "x\ny\n"}),
    "raw line ends": text("\ufeffa\rb\r\nc", "--dataset-impl raw"),
    "BOM": text("\ufeffa b\na\n"),
    "NUL": text("a\0 a a\0\0 \0 \0a\n"),
    "empty lines": text("\n\na\n \n\n"),
    "no final newline": text("a b\nc"),
    "final spaces": text("a\n  "),
    "empty dev set": Case(MONO, {"valid": ""}),
    "empty lazy dev set": Case(f"{MONO} --dataset-impl lazy", {"valid": ""}),
    "empty training set": Case(MONO, {"train": ""}),
    "looks like JSON": text('{"text": "a b"}\n{"text": "c"}\n'),
    "long words": text(" ".join("x" * n + end for n in [*range(70), 70_000] for end in "ab")),
    "long line": text("a bb ccc " * 30_000 + "\nb\n"),
    "ties": text("z é Z \uffff \U00010000 a ab a\x01 ~ 10 9\n", "--nwordssrc 13"),
    "special symbols": text(SPECIALS),
    "madeupword": text("madeupword0000 madeupword0002 a a\n"),
    "cut madeupword": text("madeupword0000 a a\n", "--thresholdsrc 2"),
    "all unknown": Case(GIVEN, {"given": "", "train": "a " * 3000}),
    "one unknown": Case(GIVEN, {"given": "a 1\n", "train": "a " * 200_000 + "a b"}),
    "overwrite unk": dictionary("<unk> 0 #fairseq:overwrite\na 1\n"),
    "overwrite eos": dictionary("<s> 0 #fairseq:overwrite\n</s> 0 #fairseq:overwrite\na 1\n"),
    "overwrite word": dictionary("a 3\nb 2\na 1 #fairseq:overwrite\nc 1 #fairseq:overwrite\n"),
    "dictionary layout": dictionary("a 1  \r\nb c 2\r\n 3\nc -4\nd +05"),
    "count with an underscore": dictionary("a 1_0\n"),
    "dictionary with mask": dictionary("<mask> 5\na 1\n", "--task sentence_prediction"),
    **{f"{count} types": types(count) for count in (65_499, 65_500)},
    **{f"{task} counted": text(SPECIALS, f"--task {task}") for task in TASKS},
    **{f"{task} given": dictionary("a 2\nb 1\n", f"--task {task}") for task in TASKS},
}

CASES = {flags.replace(PAIR, "PAIR").replace(MONO, "MONO"): Case(flags) for flags in FLAGS}
CASES |= AWKWARD
