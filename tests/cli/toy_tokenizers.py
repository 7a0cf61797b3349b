"""Tiny tokenizer files of each kind, and a plain BPE to hold the program against."""

import base64
import itertools
import re
import struct

MERGES = [(b"h", b"e"), (b"l", b"l"), (b"he", b"ll"), (b"hell", b"o"), (b" ", b"w"), (b"a", b"a")]
MERGES += [(b"aa", b"aa"), (b" ", b" "), (b"\n", b"\n"), (b"\xc3", b"\xa9"), (b"1", b"2")]
MERGES += [(b"'", b"s"), (b"o", b" ")]  # The last applies only if the text is split wrongly.
TOKENS = [bytes([byte]) for byte in range(256)] + [left + right for left, right in MERGES]
HELLO = TOKENS.index(b"hello")
BOS, END, PAD = range(len(TOKENS), len(TOKENS) + 3)
SPECIALS = {"<s>": BOS, "</s>": END, "<pad>": PAD}
# GPT-2's pattern, for text whose only numbers are decimal digits.
PIECE = re.compile(r"'(?:[stmd]|re|ve|ll)| ?[^\W\d_]+| ?\d+| ?(?:[^\s\w]|_)+|\s+(?!\S)|\s+")


def merged(piece):
    parts = [bytes([byte]) for byte in piece]
    while found := [
        (MERGES.index(pair), at)
        for at, pair in enumerate(itertools.pairwise(parts))
        if pair in MERGES
    ]:
        _, at = min(found)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return [TOKENS.index(part) for part in parts]


def plain_ids(text):
    return [token for piece in PIECE.findall(text) for token in merged(piece.encode())]


def bpe_ids(text):
    """The ids of `byte_level_bpe()`, with special tokens matched."""
    parts = re.split(f"({'|'.join(SPECIALS)})", text)
    return [
        i for part in parts for i in ([SPECIALS[part]] if part in SPECIALS else plain_ids(part))
    ]


def spell(token):
    """Bytes as the printable characters that a byte-level vocabulary uses."""
    moved = [*range(33), *range(127, 161), 173]
    return "".join(chr(256 + moved.index(byte) if byte in moved else byte) for byte in token)


def byte_level_bpe(before=(), after=(), specials=tuple(SPECIALS), size=0):
    """A tokenizer.json whose template puts `before` and `after` around the text."""
    spellings = [spell(token) for token in TOKENS]
    spellings += [f"filler{i}" for i in range(size - len(TOKENS) - len(specials))]
    ids = {token: len(spellings) + i for i, token in enumerate(specials)}
    rules = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    byte_level = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": False,
        "use_regex": True,
    }
    text = [{"Sequence": {"id": "A", "type_id": 0}}]

    def marks(tokens):
        return [{"SpecialToken": {"id": token, "type_id": 0}} for token in tokens]

    return {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": t, "special": True, **rules} for t, i in ids.items()],
        "normalizer": None,
        "pre_tokenizer": byte_level,
        "post_processor": {
            "type": "TemplateProcessing",
            "single": marks(before) + text + marks(after),
            "pair": text,
            "special_tokens": {t: {"id": t, "ids": [i], "tokens": [t]} for t, i in ids.items()},
        },
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "dropout": None,
            "vocab": {token: i for i, token in enumerate(spellings)},
            "merges": [f"{spell(left)} {spell(right)}" for left, right in MERGES],
        },
    }


def tiktoken_file():
    return b"".join(b"%s %d\n" % (base64.b64encode(token), i) for i, token in enumerate(TOKENS))


def wordpiece_vocab():
    return b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhello\nplay\n##ing\n!\n"


def vocab_and_merges(specials=()):
    """vocab.json and merges.txt. The special tokens follow the others."""
    model = byte_level_bpe()["model"]
    vocab = model["vocab"] | {token: len(TOKENS) + i for i, token in enumerate(specials)}
    return {"vocab.json": vocab, "merges.txt": "\n".join(["#version: 0.2", *model["merges"], ""])}


def sentencepiece_model(model_type, more_pieces=(), trainer=b"", rest=b""):
    """A ModelProto. The type is 1 for Unigram, 2 for BPE, 3 for word and 4 for char."""

    def message(number, body):
        return bytes([number << 3 | 2, len(body)]) + body

    pieces = [("<unk>", 0, 2), ("<s>", 0, 3), ("</s>", 0, 3)]
    pieces += [(text, -1 - i, 1) for i, text in enumerate(["ab", "▁ab", "▁", "a", "b"])]
    pieces += more_pieces
    model = b"".join(
        message(1, message(1, text.encode()) + struct.pack("<BfBB", 0x15, score, 0x18, kind))
        for text, score, kind in pieces
    )
    model += message(2, bytes([0x18, model_type]) + trainer)
    return model + message(3, message(1, b"identity")) + rest
