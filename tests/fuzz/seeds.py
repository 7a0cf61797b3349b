"""Writes a few valid inputs for each fuzz target, into FOLDER/TARGET/."""

import base64
import json
import struct
import sys
from pathlib import Path


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def sentencepiece(model_type):
    pieces = [("<unk>", 2), ("<s>", 3), ("\u2581", 1), ("a", 1), ("b", 1), ("ab", 1), ("c", 4)]
    body = b"".join(
        field(1, field(1, text.encode()) + b"\x15" + struct.pack("<f", -i) + bytes([0x18, kind]))
        for i, (text, kind) in enumerate(pieces)
    )
    return body + field(2, bytes([0x18, model_type])) + field(3, field(1, b"identity"))


def tokenizer_files():
    words = {"<unk>": 0, "a": 1, "b": 2, "ab": 3, "##b": 4}
    split = {"type": "Split", "pattern": {"Regex": r"\p{L}+|[^a-c]{1,2}"}, "behavior": "Isolated"}
    for model, normalizer, pre_tokenizer, decoder in [
        (
            {"type": "BPE", "vocab": words, "merges": ["a b"], "unk_token": "<unk>"},
            {"type": "Replace", "pattern": {"String": " "}, "content": "a"},
            {"type": "Sequence", "pretokenizers": [split, {"type": "ByteLevel"}]},
            "ByteLevel",
        ),
        (
            {"type": "Unigram", "unk_id": 0, "vocab": [[word, -1.5] for word in words]},
            {"type": "NFKC"},
            {"type": "Metaspace", "replacement": "a"},
            "ByteFallback",
        ),
        (
            {"type": "WordPiece", "vocab": words, "unk_token": "<unk>"},
            {"type": "BertNormalizer"},
            {"type": "BertPreTokenizer"},
            "WordPiece",
        ),
    ]:
        root = {
            "added_tokens": [{"id": 5, "content": "<s>", "special": True, "lstrip": True}],
            "normalizer": normalizer,
            "pre_tokenizer": pre_tokenizer,
            "decoder": {"type": decoder},
            "model": model,
        }
        yield b"\0" + json.dumps(root).encode()
    yield from (b"\1" + sentencepiece(kind) for kind in (1, 2))
    tokens = [bytes([byte]) for byte in range(256)] + [b"ab", b"abc"]
    yield b"\2" + b"".join(b"%s %d\n" % (base64.b64encode(t), i) for i, t in enumerate(tokens))
    yield b"\3[UNK]\n[CLS]\n[SEP]\na\n##b\n"


def seeds():
    record = '{"id": [1, {"x": "]"}], "text": "a\\n\\"\\u00e9", "a": {"b": ["c", ""]}}'
    texts = ["a b\r\n\nc=a=d\n\u4e2d", f"{record}\n{record}", f"[\n{record},\n{record}]"]
    arrays = struct.pack("<2i2q", 2, 1, 0, 4)
    position = {"input": 0, "offset": 7, "lines": 1, "raw_size": 7, "bytes": 7}
    output = {"suffix": ".bin", "size": 2, "crc32": "0000abcd"}
    return {
        "records": [bytes([i, 16 * i]) + text.encode() for i in range(16) for text in texts],
        "csv": [
            b'\0\x10title\n\nid,Text\r\n1,"a\n""b"""\r\n2,c\n',
            b"\1\x24text\tid\na b\t1\n",
            b"\x08\0a,b\n",
        ],
        "tokenizers": list(tokenizer_files()),
        "indexes": [
            b"MMIDIDX\0\0" + struct.pack("<QBQ", 1, 8, 2) + arrays,
            b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, 8, 2, 2) + arrays + struct.pack("<2q", 0, 2),
            b"TNTIDX\0\0" + struct.pack("<10Q", 1, 4, 4, 1, 1, 0, 1, 0, 3, 3),
        ],
        "dictionaries": [b"a 1\r\nb c 1_0\n", b"<unk> 0 #fairseq:overwrite\n", b"a\t-1.5\n"],
        "checkpoints": [
            json.dumps({"format_version": 1, "job": {}, "state": {"position": position}}).encode(),
            b"M" + json.dumps({"format_version": 1, "outputs": [output]}).encode(),
        ],
        "kernels": [
            bytes([i]) + ("It's 1234  \u00c9t\u00e9,\r\n \u4e2d\u3042/\u0301 HTTPs " * 4).encode()
            for i in range(7)
        ],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
