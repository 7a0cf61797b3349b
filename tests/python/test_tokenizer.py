"""tokmill.Tokenizer. tests/parity compares it with Hugging Face on real tokenizers."""

import enum
import multiprocessing
import pickle
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tokmill
from cli import error, write
from toy_tokenizers import BOS, END, HELLO, PAD, bpe_ids, byte_level_bpe, plain_ids

RANDOM = random.Random(0)
WORDS = ["hello", " world", " ", "é", "中", " 12", "\0", "aaaa", "</s>"]
TEXTS = ["".join(RANDOM.choices(WORDS, k=RANDOM.choice([0, 3, 90]))) for _ in range(1500)]
EXPECTED = [[BOS, *bpe_ids(text), END] for text in TEXTS]


@pytest.fixture
def tokenizer():
    return tokmill.Tokenizer("t.json")


def test_encode_and_decode(tokenizer):
    ids = tokenizer.encode("hello")
    assert (ids.tolist(), ids.dtype) == ([BOS, HELLO, END], np.int32)
    assert tokenizer.encode("hello", "").tolist() == [BOS, HELLO, END, END]
    assert tokenizer.encode("", add_special_tokens=False).tolist() == []
    assert tokenizer.decode(ids) == "<s>hello</s>"
    assert tokenizer.decode(ids, skip_special_tokens=True) == "hello"
    assert (tokenizer.decode([]), tokenizer.decode([0xC3])) == ("", "\ufffd")


def test_vocabulary(tokenizer):
    assert (tokenizer.vocab_size, tokmill.Tokenizer("bytes").eos_id) == (PAD + 1, 256)
    assert [tokenizer.token_to_id(token) for token in ("hello", "bye")] == [HELLO, None]
    assert [tokenizer.id_to_token(i) for i in (END, -1, PAD + 1)] == ["</s>", None, None]


def test_every_id_has_a_name():
    tokenizer = tokmill.Tokenizer("bytes")
    assert all(tokenizer.id_to_token(i) for i in range(tokenizer.vocab_size))


def test_special_tokens_in_the_text():
    as_text = tokmill.Tokenizer("t.json", special_tokens="text")
    assert as_text.encode("</s>").tolist() == [BOS, *plain_ids("</s>"), END]
    strict = tokmill.Tokenizer("t.json", special_tokens="error")
    with pytest.raises(tokmill.Error, match=r"text 1: .*</s>"):
        strict.encode_batch(["a", "b</s>"])
    assert strict.encode("hello").tolist() == [BOS, HELLO, END]


def test_choices_may_be_members_of_an_enum():
    choices = enum.Enum("Choices", {"TEXT": "text", "LONGEST": "longest_first"}, type=str)
    tokenizer = tokmill.Tokenizer("t.json", special_tokens=choices.TEXT)
    batch = tokenizer.encode_batch(["</s>"], max_length=3, truncation=choices.LONGEST)
    assert batch[0].tolist() == [BOS, ord("<"), END]


def test_messages_name_arguments_and_no_flags():
    strict = tokmill.Tokenizer("t.json", special_tokens="error")
    for fail, argument in [
        (lambda: strict.encode("</s>"), "special_tokens=text"),
        (lambda: tokmill.Tokenizer("t.json", pattern="a"), "`pattern`"),
        (lambda: tokmill.Tokenizer("t.json", special={"a": 900, "b": 900}), "special:"),
    ]:
        with pytest.raises((tokmill.Error, ValueError)) as caught:
            fail()
        assert argument in str(caught.value)
        assert "--" not in str(caught.value)


def test_rules_and_declared_tokens_survive_pickling():
    write("m/tokenizer.json", byte_level_bpe())
    write("m/tokenizer_config.json", {"pad_token": "USER"})
    for options, expected in [
        ({}, [PAD + 1]),
        ({"rules": "file"}, list(b"USER")),
        ({"rules": "file", "special": {"US": 999}}, [999, *b"ER"]),
    ]:
        made = tokmill.Tokenizer("m", **options)
        for tokenizer in (made, pickle.loads(pickle.dumps(made))):
            assert tokenizer.encode("USER").tolist() == expected


def test_the_first_releases_pickle_loads():
    tokenizer = tokmill.Tokenizer.__new__(tokmill.Tokenizer)
    tokenizer.__setstate__({"_settings": ("", 1), "_native": b"t.json"})
    assert tokenizer.encode("</s>").tolist() == [BOS, *plain_ids("</s>"), END]


def test_a_doubtful_model_gets_a_warning():
    write("m/tokenizer.json", byte_level_bpe())
    write("m/tokenizer_config.json", {"tokenizer_class": "NewTokenizer"})
    with pytest.warns(UserWarning, match="NewTokenizer"):
        tokmill.Tokenizer("m")


@pytest.mark.parametrize("threads", [None, 1, 7])
def test_batch(tokenizer, threads):
    batch = tokenizer.encode_batch(iter(TEXTS), threads=threads)
    assert batch.ids.tolist() == EXPECTED
    assert batch.samples.tolist() == list(range(len(TEXTS)))
    assert batch.offsets is batch.special_tokens_mask is None


def test_empty_batch(tokenizer):
    batch = tokenizer.encode_batch([], [], offsets=True)
    assert (len(batch), batch.offsets.padded().shape) == (0, (0, 0, 2))


def test_pairs_in_windows(tokenizer):
    options = {"max_length": 7, "stride": 1, "truncation": "only_second", "offsets": True}
    batch = pickle.loads(pickle.dumps(tokenizer.encode_batch(["q", "r"], ["wéyz", "x"], **options)))
    assert [tokenizer.decode(row) for row in batch] == [
        "<s>q</s>wéy</s>",
        "<s>q</s>yz</s>",
        "<s>r</s>x</s>",
    ]
    assert batch.samples.tolist() == [0, 0, 1]
    assert batch.offsets[1].tolist() == [[0, 0], [0, 1], [0, 0], [2, 3], [3, 4], [0, 0]]
    assert batch.sequence_ids[1].tolist() == [-1, 0, -1, 1, 1, -1]
    assert batch.special_tokens_mask[1].tolist() == [1, 0, 1, 0, 0, 1]
    assert batch.type_ids[1].tolist() == [0, 0, 0, 1, 1, 1]
    assert batch.ids.padded(PAD)[2].tolist() == [*batch[2], PAD, PAD]
    with pytest.raises(tokmill.UsageError):
        batch.ids.padded(PAD, 6)


def test_shared_by_threads(tokenizer):
    def work(number):
        return tokenizer.encode_batch(TEXTS[number:], offsets=number % 2, threads=2).ids.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [EXPECTED[number:] for number in range(8)]


def test_releases_the_gil(tokenizer):
    texts, finished = TEXTS * 40, []
    thread = threading.Thread(target=lambda: finished.append(tokenizer.encode_batch(texts)))
    # So that the other thread runs on until it lets go of the GIL by itself.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        thread.start()
        assert not finished
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert finished


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fork_while_in_use(tokenizer):
    def check():
        assert tokenizer.encode_batch(TEXTS, threads=2).ids.tolist() == EXPECTED

    def keep_busy():
        while not stop.is_set():
            tokenizer.encode_batch(TEXTS, threads=2)

    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_busy)
        try:
            for _ in range(8):
                child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
                child.start()
                child.join(60)
                assert child.exitcode == 0
        finally:
            stop.set()


def test_pickles_as_its_name(monkeypatch):
    pickles = [
        pickle.dumps(tokmill.Tokenizer(name, special_tokens="text")) for name in ("t.json", "bytes")
    ]
    monkeypatch.chdir("/")
    assert [pickle.loads(each).encode("</s>").tolist() for each in pickles] == [
        [BOS, *b"</s>", END],
        [*b"</s>"],
    ]


@pytest.mark.parametrize("name", ["./absent.json", "broken.json", "nobody/nothing"])
def test_loading_fails_as_the_command_does(name):
    write("broken.json", "{")
    with pytest.raises(tokmill.Error) as caught:
        tokmill.Tokenizer(name)
    assert error(f"count - -t {name}", {1, 2}) == f"tokmill: error: {caught.value}\n"


@pytest.mark.parametrize(
    ("texts", "options", "kind", "message"),
    [
        ("abc", {}, TypeError, "list of strings"),
        (["a", b"b"], {}, TypeError, "text 1 is of type bytes"),
        (["a", "\ud800"], {}, tokmill.Error, "text 1: .*surrogate"),
        (["a"], {"pairs": []}, tokmill.UsageError, "1 texts, but 0 pairs"),
        (["a"], {"stride": 1}, tokmill.UsageError, "needs max_length"),
        (["a"], {"max_length": 2}, tokmill.UsageError, "no room"),
        (["a"], {"threads": 0}, tokmill.UsageError, "at least 1"),
        (["a"], {"truncation": "left"}, tokmill.UsageError, "not one of"),
        (["a"], {"truncation": "only_second"}, tokmill.UsageError, "needs pairs"),
        (
            ["qrstu"],
            {"pairs": ["x"], "max_length": 6, "truncation": "only_second"},
            tokmill.Error,
            "text 0: max_length",
        ),
    ],
)
def test_bad_batches(tokenizer, texts, options, kind, message):
    with pytest.raises(kind, match=message):
        tokenizer.encode_batch(texts, **options)


@pytest.mark.parametrize("bad", [-1, PAD + 1, 2**32 + 5])
def test_decoding_an_id_out_of_range(tokenizer, bad):
    with pytest.raises(tokmill.Error, match=f"id {bad} is out of range"):
        tokenizer.decode([1, bad])
