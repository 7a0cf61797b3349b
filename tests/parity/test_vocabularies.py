"""gensim and fairseq take the counts of `vocab`, and `phrases` finds what gensim's Phrases does."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

from benchmark.storage import write_jsonl, write_text
from samples import SMALL, Samples, real_text
from tokmill_cli import run

MANUAL = Path(__file__).parents[2] / "docs/vocabularies.md"
TOKMILL = Path(os.environ["TOKMILL"]).absolute()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKMILL", str(TOKMILL))  # It may have been relative.
    monkeypatch.chdir(tmp_path)


def prose_lines(size: int) -> list[str]:
    texts = real_text(size, ("prose",))
    return [line for text in texts for line in text.splitlines() if line.strip()]


def awkward_texts() -> list[str]:
    return Samples("vocabularies", [], SMALL).of("cases", "mixes")


def test_gensim_trains_by_the_manual():
    lines = [*prose_lines(200_000), *["<unk> is marked"] * 5]
    write_text(Path("corpus.txt"), (f"{line}\n" for line in lines))
    code = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    command = re.search(r"# tokmill (.*)", code)[1]
    run(*command.split())
    names = {}
    exec(code, names)

    model = names["model"]
    counts = Counter(word for line in lines for word in line.split())
    kept = {word: model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key}
    assert kept == {word: count for word, count in counts.items() if count >= model.min_count}
    assert model.syn1neg.any()  # All zeros until it has trained.


@pytest.mark.parametrize("extra", ["", "<unk> </s> <s> <pad>"], ids=["plain", "special symbols"])
def test_fairseq_gives_our_ids(extra, fairseq, tmp_path):
    texts = [*prose_lines(100_000), *awkward_texts()]
    lines = [re.sub("[\r\n]", " ", text) for text in texts if text]
    lines = [re.sub("<(unk|/?s|pad)>", "x", line) for line in lines] + [f"last {extra}"] * 2
    write_text(Path("corpus.en"), (f"{line}\n" for line in lines))
    run("vocab", "corpus.en", "-o", "dict.txt", "--min-count", "2")
    options = ["--format", "fairseq", "--append-eos"]
    run("encode", "corpus.en", "-t", "dict.txt", "-o", "ours", *options)
    flags = ["--only-source", "--trainpref", "corpus.en", "--srcdict", "dict.txt", "--destdir", "d"]
    fairseq.call("preprocess", flags, cwd=tmp_path)
    for suffix in ("bin", "idx"):
        assert Path(f"ours.{suffix}").read_bytes() == Path(f"d/train.{suffix}").read_bytes()


PHRASE_SETTINGS = {
    "defaults": {},
    "low": {"min_count": 1, "threshold": 0.5},
    "npmi": {"scoring": "npmi", "min_count": 2, "threshold": 0.3},
    "npmi-all": {"scoring": "npmi", "min_count": 1, "threshold": -1},
    "connectors": {"connector_words": ENGLISH_CONNECTOR_WORDS, "min_count": 2},
    "npmi-connectors": {"scoring": "npmi", "threshold": 0, "connector_words": {"of", "the"}},
}


def flags_for(settings: dict[str, object]) -> list[str]:
    def spell(value: object) -> str:
        if value is ENGLISH_CONNECTOR_WORDS:
            return "english"
        return ",".join(value) if isinstance(value, set) else str(value)

    return [f"--{name.replace('_', '-')}={spell(value)}" for name, value in settings.items()]


def read_lines(name: str) -> list[str]:
    return Path(name).read_bytes().decode().split("\n")[:-1]


@pytest.mark.parametrize("settings", PHRASE_SETTINGS.values(), ids=list(PHRASE_SETTINGS))
def test_phrases(settings):
    texts = [*prose_lines(500_000), *awkward_texts(), " ".join(prose_lines(100_000))]
    texts = [text.replace("_", "-") for text in texts]
    seen, unseen = texts[500:], texts[:500]
    write_jsonl(Path("seen.jsonl"), seen)
    write_jsonl(Path("unseen.jsonl"), unseen)
    model = Phrases([text.split() for text in seen], **settings)
    expected = model.export_phrases()
    assert len(expected) > 100

    flags = [*flags_for(settings), "--keep-empty"]
    run("phrases", "seen.jsonl", "-o", "phrases.txt", "--apply", "seen.txt", *flags)
    run("phrases", "seen.jsonl", "-o", "spilled.txt", "--memory", "1M", *flags)
    run("phrases", "unseen.jsonl", "--apply", "phrases.txt", "-o", "unseen.txt", *flags)
    rows = [line.split(" ") for line in read_lines("phrases.txt")]
    assert sorted((phrase, float(score)) for phrase, score in rows) == sorted(expected.items())
    assert read_lines("spilled.txt") == read_lines("phrases.txt")
    frozen = model.freeze()
    for name, part in (("seen.txt", seen), ("unseen.txt", unseen)):
        assert read_lines(name) == [" ".join(frozen[text.split()]) for text in part]


def test_twenty_million_words_in_128_mebibytes():
    blocks = [b"%04d" % number for number in range(2000)]
    twice = blocks[::100]
    template = b"".join(b"@%04d\n" % number for number in range(10_000))
    try:
        with Path("words.txt").open("wb") as file:
            file.writelines(template.replace(b"@", block) for block in blocks[::-1] + twice)
        # GNU time stands between, as a direct child's peak would start at this interpreter's size.
        command = ["time", "--format=%M", "--output=peak", TOKMILL, "vocab"]
        command += ["words.txt", "-o", "-", "--memory", "128M", "--temp-dir", ".", "--quiet"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            for count, group in ((2, twice), (1, sorted({*blocks} - {*twice}))):
                counted = template.replace(b"\n", b" %d\n" % count)
                for block in group:
                    expected = counted.replace(b"@", block)
                    is_same = process.stdout.read(len(expected)) == expected  # Spares a long diff.
                    assert is_same, f"the words that start with {block}"
            assert process.stdout.read() == b""
    finally:
        Path("words.txt").unlink()
    assert process.returncode == 0
    assert int(Path("peak").read_text()) <= 192 * 1024
