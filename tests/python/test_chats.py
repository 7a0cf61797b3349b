"""Masks, labels and batches, and conversations in memory."""

import pickle

import pytest

import tokmill
from chats import many_chats, message, turns, write_chats
from cli import read_sequences, run


@pytest.fixture
def records():
    records = many_chats(200)
    write_chats(records)
    tokmill.encode("in.jsonl", "bytes", "out", chat=True, chat_template="t.jinja")
    return records


def test_conversations_in_memory_give_what_the_command_gives(records):
    tokenizer = tokmill.Tokenizer("bytes")
    chats = tokenizer.encode_chats(
        [records[0]["messages"], *records[1:]], template="t.jinja", threads=3
    )
    dataset = pickle.loads(pickle.dumps(tokmill.Dataset("out")))
    assert chats.ids.tolist() == read_sequences("out")
    assert chats.mask.tolist() == [row.tolist() for row in dataset.mask]
    assert chats.labels.tolist() == [dataset.labels(i).tolist() for i in range(len(dataset))]
    assert (
        pickle.loads(pickle.dumps(tokenizer)).encode_chats([], template="t.jinja").ids.tolist()
        == []
    )

    with pytest.raises(tokmill.Error, match=r"conversation 1: .* unknown role"):
        tokenizer.encode_chats([turns("a", "b"), [message("bot", "a")]], template="t.jinja")
    with pytest.raises(tokmill.UsageError, match="the argument `template`"):
        tokenizer.encode_chats(records)


@pytest.mark.parametrize("padding", ["", "--pad-id 7"])
@pytest.mark.usefixtures("records")
def test_packed_batches(padding):
    run(f"pack out -o packed --length 900 {padding}")
    packed = tokmill.Dataset("packed")
    rows = [0, len(packed) - 1]
    batch = packed.batch(rows, length=1000, pad_id=7)
    starts = []
    for place, row in enumerate(rows):
        bounds = packed.boundaries[row].tolist()
        pairs = zip(packed[row][: bounds[-1]].tolist(), packed.mask[row].tolist(), strict=False)
        rest = 1000 - bounds[-1]
        assert (
            batch.labels[place].tolist() == [i if bit else -100 for i, bit in pairs] + [-100] * rest
        )
        assert batch.attention_mask[place].tolist() == [1] * bounds[-1] + [0] * rest
        spans = zip(bounds, [*bounds[1:], 1000], strict=True)
        assert batch.position_ids[place].tolist() == [at for a, b in spans for at in range(b - a)]
        starts += [1000 * place + bound for bound in bounds]
    assert batch.boundaries.tolist() == [*starts, 2000]


def test_plain_text_has_no_mask_and_trains_all():
    run("encode - -t bytes -o out", stdin=b"ab\nc")
    dataset = tokmill.Dataset("out")
    assert dataset.mask is None
    assert dataset.batch([0, 1]).labels.tolist() == [[97, 98], [99, -100]]
