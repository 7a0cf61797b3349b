"""encode --chat: records, options, and the mask through the other commands."""

import io
import itertools
import json
import os
import pty
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from chats import CHAT, TEMPLATE, encode_chats, many_chats, marked, message, turns, write_chats
from cli import (
    TOKMILL,
    dataset_bytes,
    error,
    listed_errors,
    manifest,
    read_sequences,
    report,
    run,
    write,
)
from toy_tokenizers import END, byte_level_bpe, plain_ids

ENCODE = f"encode in.jsonl -t bytes -o out {CHAT}"
HI = "<user>\nhi<end>\n<assistant>\n«ho<end>»\n"
SHARE_GPT = [{"from": "human", "value": "hi"}, {"from": "gpt", "value": "ho"}]
PAIR = turns("hi", "ho")["messages"]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": PAIR, "id": [1e999, 10**30]},
        {"messages": json.dumps(PAIR), "tools": ""},
        {"messages": None, "conversations": SHARE_GPT},
        {"prompt": "hi", "completion": "ho"},
        {"prompt": PAIR[:1], "completion": PAIR[1:]},
        {"instruction": "hi", "input": "", "output": "ho"},
    ],
)
def test_layouts(record):
    assert encode_chats([record]) == [HI]


def test_alpacas_other_fields_and_a_key():
    record = {
        "system": "s",
        "history": [["hi", "ho"]],
        "instruction": "a",
        "input": "b",
        "output": "c",
    }
    assert encode_chats([record]) == [
        f"<system>\ns<end>\n{HI}<user>\na\n\nb<end>\n<assistant>\n«c<end>»\n"
    ]
    assert encode_chats([{"a": {"chosen": PAIR}, "messages": 1}], options="--key a.chosen") == [HI]
    records = [{"prompt": PAIR[:1], "chosen": PAIR[1:]}, {"prompt": "hi", "chosen": PAIR}]
    assert encode_chats(records, options="--key chosen") == [HI, HI]


def test_a_records_system_prompt_gives_way_to_a_message():
    records = [{"system": "s", "messages": PAIR}]
    records += [{"system": "other", "messages": [message("system", "s"), *PAIR]}]
    assert encode_chats(records) == [f"<system>\ns<end>\n{HI}"] * 2


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "a"}, 'the record has "text"'),
        ({"messages": []}, "has no message"),
        ({"messages": ["a"]}, "message 1 is a string"),
        ({"messages": [{"content": "a"}]}, 'message 1 has no "role"'),
        ({"messages": [*PAIR, message("bot", "a")]}, 'message 3 has the unknown role "bot"'),
        ({"messages": [message("user", [{"type": "image"}]), PAIR[1]]}, 'type "image"'),
        ({"messages": PAIR, "tools": 1}, '"tools" holds a number'),
        ({"messages": [PAIR[0], message("assistant", "a", weight=0)]}, '"weight" of 0'),
        ({"messages": [PAIR[0], {"role": "assistant", "text": "a"}]}, '"text" in place of'),
        ({"prompt": "a", "completion": "b", "label": False}, '"label" is false'),
        (turns("alone"), "no token to train on"),
        (turns("\ud83d", "a"), "lone surrogate"),
        ([PAIR], "the record is a list"),
    ],
)
def test_bad_records(record, cause):
    write_chats([turns("hi", "ho"), record])
    assert "in.jsonl:2: " in error(ENCODE)
    assert cause in error(ENCODE)
    assert report(f"{ENCODE} --on-error skip")["skipped_records"] == 1
    assert marked() == [HI]
    assert listed_errors() == [("in.jsonl", 2, "skipped")]


def test_repairs():
    assert "\ufffd<end>" in encode_chats([turns("\ud83d", "a")], options="--on-error replace")[0]
    write("in.jsonl", b'{"prompt": "\xff", "completion": "a"}\n{"prompt": "a" "completion": "b"}')
    run(f"{ENCODE} --on-error replace")
    assert listed_errors() == [("in.jsonl", 1, "repaired"), ("in.jsonl", 2, "skipped")]


def test_every_input_format_gives_the_same():
    call = {"function": {"name": "f\n", "arguments": {"a": 2.0, "b": [1], "c": True}}}
    records = [
        *many_chats(200),
        {"messages": [PAIR[0], message("assistant", "", tool_calls=[call])]},
    ]
    expected = encode_chats(records, TEMPLATE.replace("<end>", "{{ m.tool_calls }}<end>"))
    table = pa.table({"id": range(len(records)), "messages": [r["messages"] for r in records]})
    write("in.json", json.dumps(records, indent=1))
    pq.write_table(table, "in.parquet", row_group_size=70)
    for name, open_writer in (("a.arrow", pa.ipc.new_file), ("b.arrow", pa.ipc.new_stream)):
        sink = io.BytesIO()
        with open_writer(sink, table.schema) as writer:
            writer.write_table(table, max_chunksize=50)
        write(name, sink.getvalue())
    for name in ("in.json", "in.parquet", "a.arrow", "b.arrow"):
        run(f"encode {name} -t bytes -o out {CHAT} --chunk-size 2K")
        assert marked() == expected, name
    write("in.csv", "prompt,completion\na,b\n")
    assert "JSONL, JSON, Parquet or Arrow" in error(f"encode in.csv -t bytes -o out {CHAT}")


def test_threads_chunks_and_shards_change_nothing():
    write_chats(many_chats(900))
    whole = report(f"{ENCODE} -j 1")
    expected = dataset_bytes(), dataset_bytes("out.mask"), manifest()["counts"]
    assert whole["trained_tokens"] == sum(map(sum, read_sequences("out.mask")))
    assert report(f"count in.jsonl -t bytes {CHAT}")["trained_tokens"] == whole["trained_tokens"]
    run(f"{ENCODE} -j 7 --chunk-size 300 --checkpoint-every 0.01 --force")
    assert (dataset_bytes(), dataset_bytes("out.mask"), manifest()["counts"]) == expected
    for index in range(3):
        run(f"{ENCODE} --shard {index}/3")
    run("merge out -o out")
    assert (dataset_bytes(), dataset_bytes("out.mask"), manifest()["counts"]) == expected


def test_train_on():
    record = turns("a", "b", "c", "d")
    assert encode_chats([record], options="--train-on last")[0].count("«d<end>»") == 1
    assert "«b" not in marked()[0]
    assert encode_chats([turns("a")], options="--train-on all") == ["«<user>\na<end>\n»"]


def test_too_long():
    length = len(HI) - 2
    write_chats([turns("hi", "ho"), turns("hi", "ho and more"), turns("hi" * 20, "ho")])
    limited = f"{ENCODE} --max-length {length}"
    assert f"in.jsonl:2: the conversation has {length + 9} tokens" in error(limited)
    assert report(f"{limited} --too-long drop")["dropped_conversations"] == 2
    assert marked() == [HI]
    result = report(f"{limited} --too-long truncate --on-error skip")
    assert (result["truncated_conversations"], result["skipped_records"]) == (1, 1)
    assert marked()[1].endswith("«ho and m»")


@pytest.mark.parametrize(
    "options",
    ["--offsets", "--append-eos", "--stride 1", "--too-long drop", "--format npy", "--date 1-2-3",
     "--chat-var a=b", "--chat-var a", "--chat-var messages=[]"],
)  # fmt: skip
def test_options_that_do_not_fit(options):
    write_chats([turns("hi", "ho")])
    error(f"{ENCODE} {options}", code=2)
    assert "need --chat" in error("encode in.jsonl -t bytes -o out --train-on last", code=2)


def test_the_template_and_its_variables_are_part_of_up_to_date():
    write_chats([turns("hi", "ho")], "{{ name }}" + TEMPLATE)
    assert [report(ENCODE)["up_to_date"] for _ in range(2)] == [False, True]
    assert not report(f"{ENCODE} --chat-var 'name=\"x\"'")["up_to_date"]
    assert marked() == ["x" + HI]
    write("t.jinja", "\ufeff" + TEMPLATE.replace("\n", "\r\n"))
    assert not report(f"{ENCODE} --chat-var 'name=\"x\"'")["up_to_date"]
    assert marked() == [HI]


def model_with(config, **files):
    write("model/tokenizer.json", byte_level_bpe(before=["<s>"]))
    write("model/tokenizer_config.json", {"eos_token": {"content": "</s>"}, **config})
    for name, text in files.items():
        write(f"model/{name}.jinja", text)


def test_where_a_models_template_is():
    def first_words(*records):
        write_chats(records)
        run("encode in.jsonl -t model -o out --chat")
        return [line.split("<")[0] for line in run("decode out").stdout.decode().split("\n\n")[:-1]]

    plain, with_tools = turns("hi", "ho"), turns("hi", "ho") | {"tools": []}
    model_with({})
    write_chats([plain])
    assert "has no chat template" in error("encode in.jsonl -t model -o out --chat", code=2)
    named = [{"name": name, "template": name + TEMPLATE} for name in ("rag", "tool_use", "default")]
    model_with({"chat_template": named})
    assert first_words(plain, with_tools) == ["default", "tool_use"]
    model_with({"chat_template": "config" + TEMPLATE})
    assert first_words(with_tools) == ["config"]
    model_with({"chat_template": "config" + TEMPLATE}, chat_template="file" + TEMPLATE)
    assert first_words(plain) == ["file"]


def test_special_tokens_governs_only_the_messages():
    model_with({"chat_template": "{% for m in messages %}{{ m.content + eos_token }}{% endfor %}"})
    write_chats([turns("a</s>b", "hello")])
    command = "encode in.jsonl -t model -o out --chat --special-tokens"
    answer = [*plain_ids("hello"), END]
    assert report(f"{command} match")["special_tokens"] == 1
    assert read_sequences("out") == [[ord("a"), END, ord("b"), END, *answer]]
    assert report(f"{command} text")["special_tokens"] == 0
    assert read_sequences("out") == [[*plain_ids("a</s>b"), END, *answer]]
    assert read_sequences("out.mask") == [[0] * 7 + [1, 1]]
    assert "spells the special token" in error(f"{command} error")
    write_chats([turns("a", "b")])
    run(f"{command} error")


CALL = {"function": {"name": "weather", "arguments": {}}}


@pytest.mark.parametrize(
    ("record", "count"),
    [
        ({"messages": [message("system", "s"), *PAIR]}, "omitted_messages"),
        ({"messages": [PAIR[0], message("assistant", "a", tool_calls=[CALL])]}, "omitted_messages"),
        ({"messages": [PAIR[0], message("assistant", "", function_call=CALL)]}, "omitted_messages"),
        ({"messages": PAIR, "tools": [CALL]}, "omitted_tools"),
        (turns("a", [{"type": "text", "text": "b"}]), "printed_lists"),
    ],
)
def test_what_the_template_loses_is_counted(record, count):
    write_chats([record], TEMPLATE.replace("messages", "messages if m.role != 'system'"))
    assert run(ENCODE).stderr.count("the chat template has") == 1
    assert manifest()["counts"][count] == 1


def test_hints():
    write_chats([turns("hi", "ho")], TEMPLATE.replace("<end>", ""))
    assert "or pass --chat" in error("encode in.jsonl -t bytes -o out")
    warnings = run(f"{ENCODE} --chat-var thinkng=true").stderr
    assert 'does not use the variable "thinkng"' in warnings
    assert "no token after the last message" in warnings
    write_chats([turns("a", ["b"])], TEMPLATE.replace("m.content", "m.content + ''"))
    assert "a list of parts" in error(ENCODE)


def test_decode_shows_the_mask():
    encode_chats([turns("hi\x1b[1m", "hé", "a", "b")])
    shown = json.loads(run("decode out --jsonl").stdout)
    assert shown["mask"] == read_sequences("out.mask")[0]
    assert shown["trained"] == ["hé<end>", "b<end>"]
    assert b"\x1b[32m" not in run("decode out").stdout
    terminal, its_end = pty.openpty()
    subprocess.run(
        [TOKMILL, "decode", "out"], stdout=its_end, env=os.environ | {"NO_COLOR": ""}, check=True
    )
    text = os.read(terminal, 4096).decode()
    assert "\x1b[32mhé<end>\x1b[0m" in text
    assert "\x1b[1m" not in text


@pytest.mark.parametrize("size", [1, 6000])
def test_transforms_keep_the_mask(size):
    expected = sorted(encode_chats([*many_chats(300), turns("a", "long " * size)]))
    run("shuffle out -o shuffled")
    assert sorted(marked("shuffled")) == expected
    run("split out -o part --ratios a=1,b=1")
    run("merge part.a part.b -o joined")
    assert sorted(marked("joined")) == expected

    assert "none is ever cut" in error("pack out -o packed --length 100")
    run("pack out -o packed --length 32K --pad-id 0")
    run("verify packed")
    layers = [read_sequences(f"packed{name}") for name in ("", ".mask", ".boundaries")]
    found = []
    for ids, mask, bounds in zip(*layers, strict=True):
        assert len(ids) == len(mask) == 32768
        assert not any(mask[bounds[-1] :])
        found += [(ids[a:b], mask[a:b]) for a, b in itertools.pairwise(bounds)]
    assert sorted(found) == sorted(
        zip(read_sequences("out"), read_sequences("out.mask"), strict=True)
    )


def test_a_mask_is_not_lost_unasked():
    encode_chats([turns("hi", "ho")])
    run("encode - -t bytes -o plain", stdin=b"text")
    for command in ("merge out plain -o other", "convert out -o other --format npy"):
        assert "all tokens would be trained" in error(command)
        assert "the mask is left out" in run(f"{command} --force").stderr
        assert "trained_tokens" not in manifest("other")["counts"]
