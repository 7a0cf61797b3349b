"""--chat against Transformers' apply_chat_template, on every template of the trl package.

`pytest -k twins -s -n0` prints where the mask of a template differs from its tagged twin's.
"""

import itertools
import json
import re
from pathlib import Path

import pytest

from benchmark.dataset import read_sequences
from conversations import CONVERSATIONS, TRAINED, UNTRAINED
from tokmill_cli import run

TAG = re.compile(r"\{%-?\s*generation\s*-?%\}")
RECORDS = list(CONVERSATIONS.values())


def encode_chats(folder, model, *options):
    """The ids and the mask of each conversation, or why it is a bad record."""
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    options += ("--chat", "--date", "2025-03-09", "--on-error", "skip", "--force")
    options += ("--rules", "transformers5")
    run("encode", "in.jsonl", "-t", model, "-o", "out", *options, cwd=folder)
    log = folder / "out.errors.jsonl"
    errors = map(json.loads, log.read_text().splitlines() if log.exists() else [])
    causes = {error["line"] - 1: error["cause"] for error in errors}
    rows = zip(read_sequences(folder / "out"), read_sequences(folder / "out.mask"), strict=True)
    return [causes.get(i) or next(rows) for i in range(len(RECORDS))]


def trained_characters(mask, offsets):
    return {
        at
        for is_trained, span in zip(mask, offsets, strict=True)
        if is_trained
        for at in range(*span)
    }


def check(ours, theirs, has_tags):
    for name, found, expected in zip(CONVERSATIONS, ours, theirs, strict=True):
        if expected is None:
            assert isinstance(found, str), name
            continue
        ids, tagged_mask, offsets, text = expected
        if isinstance(found, str):
            assert "no token to train on" in found, name
            assert not any(tagged_mask) if has_tags else not TRAINED.search(text), name
            continue
        assert found[0] == ids, name
        if has_tags:
            assert found[1] == tagged_mask, name
            continue
        trained = trained_characters(found[1], offsets)
        for mark in TRAINED.finditer(text):
            assert trained.issuperset(range(*mark.span())), (name, text)
        for mark in UNTRAINED.finditer(text):
            assert trained.isdisjoint(range(*mark.span())), (name, text)


def test_stock_template(chat_template, smol, chat, fast_path):
    source = chat_template.read_text()
    ours = encode_chats(fast_path, smol, "--chat-template", chat_template)
    check(ours, chat.call("apply", smol, source, RECORDS, cwd=fast_path), bool(TAG.search(source)))


def test_a_models_own_template(smol, chat, fast_path):
    ours = encode_chats(fast_path, smol)
    check(ours, chat.call("apply", smol, None, RECORDS, cwd=fast_path), has_tags=False)
    assert not isinstance(ours[0], str)


@pytest.mark.parametrize("name", ["llama3_1_training", "mistral_v3_training", "gemma3"])
def test_other_tokenizers(model_folder, name, chat_templates, chat, fast_path):
    if not (model_folder / "tokenizer.json").exists():
        pytest.skip("Transformers may have no offsets for it")
    template = chat_templates / f"{name}.jinja"
    ours = encode_chats(fast_path, model_folder, "--chat-template", template)
    theirs = chat.call("apply", model_folder, template.read_text(), RECORDS, cwd=fast_path)
    check(ours, theirs, has_tags=name.endswith("training"))


def test_twins_differ_only_at_the_edges(chat_templates, smol, chat, fast_path, pytestconfig):
    if not pytestconfig.getoption("full"):
        pytest.skip("it renders every twin once more; pass --full")
    compared = 0
    for twin in sorted(chat_templates.glob("*_training.jinja")):
        stock = Path(str(twin).replace("_training.jinja", ".jinja"))
        if not stock.exists() or TAG.search(stock.read_text()):
            continue
        ours = encode_chats(fast_path, smol, "--chat-template", stock)
        theirs = chat.call("apply", smol, twin.read_text(), RECORDS, cwd=fast_path)
        differences = set()
        for found, expected in zip(ours, theirs, strict=True):
            if expected is None or found[0] != expected[0]:
                continue
            compared += 1
            _, mask, offsets, text = expected
            pairs = zip(found[1], mask, offsets, strict=True)
            for (is_ours, is_theirs), group in itertools.groupby(pairs, lambda pair: pair[:2]):
                spans = [span for _, _, span in group]
                if is_ours != is_theirs:
                    differences.add(("+" if is_ours else "-") + text[spans[0][0] : spans[-1][1]])
        print(stock.stem, sorted(differences))
        assert not any(TRAINED.search(text) for text in differences if text[0] == "-")
        assert not any(UNTRAINED.search(text) for text in differences if text[0] == "+")
    assert compared > 500
