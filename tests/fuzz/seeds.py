"""Writes a few valid inputs for each fuzz target, into FOLDER/TARGET/."""

import base64
import gzip
import io
import json
import lzma
import struct
import sys
import tarfile
from pathlib import Path
from random import Random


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
    vocab = [{"rank": i, "token_bytes": base64.b64encode(t).decode()} for i, t in enumerate(tokens)]
    config = {"pattern": r"\S+|\s+", "default_vocab_size": 280, "default_num_special_tokens": 22}
    yield b"\4" + json.dumps({"config": config, "vocab": vocab}).encode()


def model_folders():
    bpe, unigram, wordpiece, *_ = (file[1:] for file in tokenizer_files())
    token = {"content": "<p>", "special": True, "rstrip": True}
    for name, files in [
        ("Roberta", [bpe]),
        ("Qwen2", [bpe]),
        ("XLMRoberta", [unigram]),
        ("Bert", [wordpiece]),
        ("Llama", [b"", sentencepiece(2)]),
        ("T5", [b"", b"", sentencepiece(1)]),
        ("Bert", [b"", b"", b"", b"[UNK]\na\n##b\n"]),
    ]:
        config = {
            "tokenizer_class": f"{name}Tokenizer",
            "add_prefix_space": True,
            "extra_ids": 2,
            "added_tokens_decoder": {"9": token},
        }
        configs = [config, {"pad_token": token}, {"<q>": 10}, {"model_type": name.lower()}]
        yield b"\xff".join([*(json.dumps(config).encode() for config in configs), *files])


def archive(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return file.getvalue()[: tar.offset]


FRAMES = [b"one\ntw", b"o\nthree\nfour and", b" five\n", b"six\nseven\n"]


def zstd_frame(data):
    """Of one block that is stored as it is."""
    block = struct.pack("<I", len(data) << 3 | 1)[:3]
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block + data


def bgzf_block(data):
    member = gzip.compress(data, mtime=0)
    extra = struct.pack("<H2sHH", 6, b"BC", 2, len(member) + 7)
    return b"\x1f\x8b\x08\x04" + bytes(6) + extra + member[10:]


def chats():
    """Random templates, as the test against jinja2 has them, around a loop over messages."""
    sys.path.append(str(Path(__file__).parent.parent / "parity"))
    from random_templates import PRELUDE, VARIABLES, random_statement

    messages = [{"role": role, "content": "a b"} for role in ("user", "assistant", "tool")]
    record = json.dumps({"messages": messages * 2, "chat_template_kwargs": VARIABLES})
    loop = "{% for m in messages %}<{{ m.role }}>{{ m.content }}<end>{% endfor %}"
    for seed in range(40):
        yield f"{record}\n{PRELUDE}{random_statement(Random(seed))}{loop}".encode()
    call = {"from": "function_call", "value": '{"name": "\\ud83d", "a": [NaN, 1e999]}'}
    for other in ({"conversations": [call]}, {"instruction": "a", "input": "b", "output": "c"}):
        yield f"{json.dumps(other)}\n{loop}{{{{ strftime_now('%d') }}}}".encode()


def seeds():
    wet = b"WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 3\r\n\r\na\nb\r\n\r\n"
    inner = lzma.compress(archive({"a.txt": b"a\nb"}))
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
            b'\x10\0text\n"a\\"b\\\\"\n',
        ],
        "wet": [b"\0" + wet * 2, b"\x14" + wet.replace(b"conversion", b"warcinfo") + wet],
        "archives": [
            b"\x10" + archive({"README": b"a", "b.json": b'{"text":\n"b"}'}),
            b"\x20" + archive({"inner.xz": inner}),
            b"\0" + lzma.compress(wet, lzma.FORMAT_ALONE),
            b"\0" + b"".join(map(zstd_frame, FRAMES)),
            b"\0" + b"".join(map(bgzf_block, FRAMES)),
            b"\0\x04\x22\x4d\x18\x60\x40\x82\2\0\0\x80a\n\0\0\0\0",
        ],
        "large_records": [record.encode(), rb'{"a.b": "\ud83d\ude00\ud83d", "n": [NaN, -1e5]}'],
        "tokenizers": list(tokenizer_files()),
        "models": list(model_folders()),
        "phrase_lists": [b"new_york 12.5\r\na_b_c 1e3\n", b"a_b\n\nc_d\n"],
        "locks": [b"tokmill-lock machine 1 2 0000abcd\n"],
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
        "patterns": [
            b"\2 ?[a-z]++|\\s+(?!\\S)|\\s\nab  c 1\n",
            b"\1\\d{1,3}(?=(?:\\d{3})*\\b)\n12345 6a",
            b"\4(?<!a)(?>b|bc)+?$|(?i:k)\nabbc\nK",
        ],
        "chats": list(chats()),
        "filters": [
            rb"""not (id in [1, 'a'] or a.b ~ "c\\d") and `text` >= x""" + b"\n" + record.encode(),
            b'n <= 1e3 and "c" in l or t\n{"n": -Infinity, "l": ["c", null], "t": "true"}',
        ],
        "listings": [
            b"d1,2-3 4:\tx",
            b'd{"documents": [1, 2]}',
            b"o" + struct.pack("<QQII", 1, 0, 1, 2) + b"a{}",
            b'i{"ids": [1, 99], "mask": [0, 1]}',
        ],
        "addresses": [
            b"uhf://datasets/a/b@refs/pr/1/c%20d",
            b'uhttps://a:b@c/d?e <http://f>; rel="next"',
            b"us3://a/b",
            b"x<ListBucketResult><Contents><Key>a+b</Key><Size>1</Size></Contents>"
            b"<EncodingType>url</EncodingType></ListBucketResult>",
            b"i[default]\na = b\ns3 =\n  c = d\n",
            b'c{"AccessKeyId": "a", "SecretAccessKey": "", "Expiration": "2030-01-01T00:00:00.5Z"}',
            b't{"counts": "a b", "rows": ["k@0-5 1 2", "k@5-9 3"]}',
        ],
        "images": [struct.pack("<5Q", 2, 1, 0, 2, 2) + bytes(32)],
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
