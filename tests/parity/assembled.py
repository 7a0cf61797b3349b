"""Small tokenizers that between them hold every component and rule of tokenizer.json.

The one exception is the Precompiled normalizer, which T5 and XLM-R bring.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, models
from tokenizers import decoders as dec
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre
from tokenizers import processors as post

import toy_models as toy
from benchmark.catalog import TokenizerFile
from generated import generated


@dataclass(frozen=True)
class Recipe:
    model: Callable[[], models.Model]
    normalizer: norm.Normalizer | None = None
    pre_tokenizer: pre.PreTokenizer | None = None
    post_processor: post.PostProcessor | None = None
    decoder: dec.Decoder | None = None
    added: Sequence[AddedToken] = ()

    def write(self, path: Path) -> None:
        tokenizer = Tokenizer(self.model())
        for stage in ("normalizer", "pre_tokenizer", "post_processor", "decoder"):
            if (component := getattr(self, stage)) is not None:
                setattr(tokenizer, stage, component)
        # Some stages treat the text after an added token unlike the start of a document.
        tokenizer.add_special_tokens(toy.SPECIALS)
        tokenizer.add_tokens(list(self.added))
        tokenizer.save(str(path))


BYTE_LEVEL = pre.ByteLevel(add_prefix_space=False)
BYTES = Recipe(toy.byte_bpe, pre_tokenizer=BYTE_LEVEL, decoder=dec.ByteLevel())
CHARACTERS = Recipe(toy.fallback_bpe)
MARKED = Recipe(toy.fallback_bpe, pre_tokenizer=pre.Metaspace())
WORDS = Recipe(toy.wordpiece, pre_tokenizer=pre.BertPreTokenizer())

BEHAVIOURS = ("removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous")
PREPEND_SCHEMES = ("always", "first", "never")
LLAMA_NORMALIZER = norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")])

NORMALIZERS = {
    "nfc": norm.NFC(),
    "nfd": norm.NFD(),
    "nfkc": norm.NFKC(),
    "nfkd": norm.NFKD(),
    "nmt": norm.Nmt(),
    "lowercase": norm.Lowercase(),
    "strip-accents": norm.StripAccents(),
    "strip": norm.Strip(),
    "strip-left": norm.Strip(right=False),
    "strip-right": norm.Strip(left=False),
    "prepend": norm.Prepend("▁"),
    "replace-string": norm.Replace("aa", "é"),
    "replace-delete": norm.Replace("'", ""),
    "replace-regex": norm.Replace(Regex(r"\s{2,}"), " "),
    "byte-level": norm.ByteLevel(),
    "bert": norm.BertNormalizer(),
    "bert-cased": norm.BertNormalizer(lowercase=False),
    "bert-accents-only": norm.BertNormalizer(False, False, strip_accents=True, lowercase=False),
    "bert-keep-accents": norm.BertNormalizer(strip_accents=False),
    "sequence": norm.Sequence([norm.NFKD(), norm.StripAccents(), norm.Lowercase(), norm.Strip()]),
}

PRE_TOKENIZERS = {
    "bert": pre.BertPreTokenizer(),
    "whitespace": pre.Whitespace(),
    "whitespace-split": pre.WhitespaceSplit(),
    "delimiter": pre.CharDelimiterSplit("a"),
    "digits": pre.Digits(),
    "digits-individual": pre.Digits(individual_digits=True),
    "fixed-length": pre.FixedLength(3),
    **{f"punctuation-{how}": pre.Punctuation(how) for how in BEHAVIOURS},
    **{f"split-{how}": pre.Split(" ", how) for how in BEHAVIOURS},
    **{f"split-invert-{how}": pre.Split(Regex(r"\w{1,4}"), how, True) for how in BEHAVIOURS},
    **{f"metaspace-{scheme}": pre.Metaspace(prepend_scheme=scheme) for scheme in PREPEND_SCHEMES},
    "sequence": pre.Sequence([pre.WhitespaceSplit(), pre.Punctuation(), pre.Digits(True)]),
    "sequence-metaspace": pre.Sequence([pre.Digits(), pre.Metaspace("_", "first")]),
}

# None of these is a well-known model's, so none can run on a hand-written kernel.
PATTERNS = {
    "re2": r"\p{Lu}?\p{Ll}+|\d{1,2}|[^\s\p{L}\p{N}]+|\s",
    "gaps": r"(?i:the|s+)|[\p{Han}\p{Hiragana}]+|\p{P}",
    "trailing-space": r" ?\p{L}+|\p{N}|\s+(?!\S)|\s+",
    "empty-matches": r"\d*",
    "anchors": r"^\s+|\w+$|\b\d",
    "caseless-negated": r"(?i)[^\r\n\p{L}\p{N}]+|[^a-m\s]+",
    "caseless-properties": r"(?i:\p{Lu}+|[\u2019']s|\P{Ll}|\u0434)",
    "continued": r"\A\d{1,2}(?=(?:\d{3})+\z)|\G\h{3}",
    "look-behind": r"(?<=\p{Ll})\p{Lu}\p{Ll}*|(?<!\d)\s+",
}

TEMPLATE = post.TemplateProcessing("<s> <s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)])
ENDS = (("</s>", 2), ("<s>", 1))
POST_PROCESSORS = {
    "template": TEMPLATE,
    "template-several-ids": post.TemplateProcessing(
        "$A end", special_tokens=[{"id": "end", "ids": [2, 1], "tokens": ["</s>", "<s>"]}]
    ),
    "bert": post.BertProcessing(*ENDS),
    "roberta": post.RobertaProcessing(*ENDS),
    "roberta-untrimmed": post.RobertaProcessing(*ENDS, trim_offsets=False),
    "byte-level": post.ByteLevel(add_prefix_space=False, trim_offsets=True),
    "sequence": post.Sequence([post.ByteLevel(trim_offsets=True), TEMPLATE]),
}

LLAMA_DECODER = [dec.Replace("▁", " "), dec.ByteFallback(), dec.Fuse(), dec.Strip(" ", 1)]
DECODERS = {
    "wordpiece": (WORDS, dec.WordPiece()),
    "wordpiece-no-cleanup": (WORDS, dec.WordPiece(cleanup=False)),
    "bpe": (replace(WORDS, model=toy.suffix_bpe), dec.BPEDecoder()),
    "ctc": (CHARACTERS, dec.CTC(pad_token="<s>", word_delimiter_token="|")),
    "metaspace": (MARKED, dec.Metaspace()),
    "metaspace-never": (MARKED, dec.Metaspace(prepend_scheme="never")),
    "byte-fallback": (CHARACTERS, dec.ByteFallback()),
    "replace-regex": (CHARACTERS, dec.Replace(Regex("[ab]+"), "-")),
    "strip": (CHARACTERS, dec.Strip("a", left=1)),
    "strip-right": (CHARACTERS, dec.Sequence([dec.Replace("a", "ax"), dec.Strip("x", right=1)])),
    "sequence": (replace(CHARACTERS, normalizer=LLAMA_NORMALIZER), dec.Sequence(LLAMA_DECODER)),
}


def added(**rules: bool) -> list[AddedToken]:
    """Tokens that overlap, that begin or end with a space, and that normalizers change."""
    spellings = ("<m>", "<m><m>", "m><", "Tab", "abs", "ab s", "ﬁn", "中文字", "\n\n\n", " _x")
    return [AddedToken(spelling, **{"normalized": False, **rules}) for spelling in spellings]


FOLDING = norm.Sequence([norm.NFKC(), norm.Lowercase()])
OTHERS = {
    "added-plain": replace(BYTES, added=added()),
    "added-lstrip": replace(BYTES, added=added(lstrip=True)),
    "added-rstrip": replace(BYTES, added=added(rstrip=True)),
    "added-single-word": replace(BYTES, added=added(single_word=True)),
    "added-all-rules": replace(MARKED, added=added(lstrip=True, rstrip=True, single_word=True)),
    "added-before-normalizer": replace(BYTES, normalizer=FOLDING, added=added()),
    "added-normalized": replace(BYTES, normalizer=FOLDING, added=added(normalized=True)),
    "added-normalized-prepend": replace(
        CHARACTERS, normalizer=LLAMA_NORMALIZER, added=added(normalized=True)
    ),
    "added-both-passes": replace(
        WORDS, normalizer=FOLDING, added=added()[::2] + added(normalized=True, lstrip=True)[1::2]
    ),
    "pre-byte-level-prefix-space": replace(
        BYTES, pre_tokenizer=pre.ByteLevel(), post_processor=post.ByteLevel(trim_offsets=True)
    ),
    "pre-byte-level-no-regex": replace(BYTES, pre_tokenizer=pre.ByteLevel(use_regex=False)),
    "pre-metaspace-no-split": replace(
        MARKED, pre_tokenizer=pre.Metaspace(prepend_scheme="first", split=False)
    ),
    "model-ignore-merges": replace(BYTES, model=partial(toy.byte_bpe, ignore_merges=True)),
    "model-bpe-drops-unknown": replace(MARKED, model=toy.lossy_bpe),
    "model-bpe-unknown": replace(MARKED, model=partial(toy.lossy_bpe, unk_token="<unk>")),
    "model-bpe-fused-unknown": Recipe(partial(toy.lossy_bpe, unk_token="<unk>", fuse_unk=True)),
    "model-unigram": replace(MARKED, model=toy.unigram),
    "model-unigram-byte-fallback": Recipe(partial(toy.unigram, byte_fallback=True)),
    "model-wordpiece-short-words": replace(WORDS, model=partial(toy.wordpiece, longest_word=4)),
}


def recipes() -> Iterator[tuple[str, Recipe]]:
    for name, normalizer in NORMALIZERS.items():
        yield f"normalizer-{name}", replace(CHARACTERS, normalizer=normalizer)
    for name, pre_tokenizer in PRE_TOKENIZERS.items():
        yield f"pre-{name}", replace(WORDS, pre_tokenizer=pre_tokenizer)
    for name, pattern in PATTERNS.items():
        stages = [pre.Split(Regex(pattern), "isolated"), pre.ByteLevel(False, use_regex=False)]
        yield f"pattern-{name}", replace(BYTES, pre_tokenizer=pre.Sequence(stages))
    for name, post_processor in POST_PROCESSORS.items():
        yield f"post-{name}", replace(BYTES, post_processor=post_processor)
    for name, (base, decoder) in DECODERS.items():
        yield f"decoder-{name}", replace(base, decoder=decoder)
    yield from OTHERS.items()


def assembled_tokenizers() -> list[TokenizerFile]:
    return [generated(f"assembled/{name}", ".json", recipe.write) for name, recipe in recipes()]
