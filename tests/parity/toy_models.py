"""Small models whose ids give away what the stages before them did."""

import random
import string
from collections.abc import Iterable
from itertools import product

from tokenizers import models, pre_tokenizers

SPECIALS = ["<unk>", "<s>", "</s>"]  # Ids 0, 1 and 2 of every model here.
CHARACTERS = string.printable + "▁éß中文の"
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
FREQUENT = "aabehstAB12'.-\n ▁中"


def _vocabulary(tokens: Iterable[str]) -> dict[str, int]:
    return {token: i for i, token in enumerate(dict.fromkeys([*SPECIALS, *tokens]))}


def _merges(symbols: Iterable[str]) -> list[tuple[str, str]]:
    """Every pair, so that a boundary shows as a merge not made, and some longer tokens."""
    rng = random.Random(0)
    alphabet = sorted(set(symbols))
    pairs = list(product(alphabet, repeat=2))
    rng.shuffle(pairs)
    longer = rng.sample(list(product(map("".join, pairs), alphabet)), 500)
    return pairs + longer


def _bpe(atoms: Iterable[str], mergeable: Iterable[str], **options: object) -> models.BPE:
    merges = _merges(mergeable)
    return models.BPE(_vocabulary([*atoms, *map("".join, merges)]), merges, **options)


def byte_bpe(**options: object) -> models.BPE:
    spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    [(mergeable, _)] = spelling.pre_tokenize_str(FREQUENT + "lmdrv0!/\t\r\u0301😀の")
    # No merge makes " the", so it shows whether a whole piece is looked up first.
    return _bpe([*sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġthe"], mergeable, **options)


def fallback_bpe() -> models.BPE:
    """Loses no byte, so it shows all that a normalizer does."""
    return _bpe([*BYTE_TOKENS, *CHARACTERS], FREQUENT, unk_token="<unk>", byte_fallback=True)


def lossy_bpe(**options: object) -> models.BPE:
    return _bpe(CHARACTERS, FREQUENT, **options)


def suffix_bpe() -> models.BPE:
    atoms = [*CHARACTERS, *(character + "</w>" for character in CHARACTERS)]
    return models.BPE(_vocabulary(atoms), [], unk_token="<unk>", end_of_word_suffix="</w>")


def wordpiece(longest_word: int = 100) -> models.WordPiece:
    """Marks each word's start, and gives one id to a word it cannot spell: every cut shows."""
    tokens = [*CHARACTERS, "the", "ing", "ab", "n't", "'s", "do not"]
    vocabulary = _vocabulary([*tokens, *("##" + token for token in tokens)])
    return models.WordPiece(vocabulary, unk_token="<unk>", max_input_chars_per_word=longest_word)


def unigram(byte_fallback: bool = False) -> models.Unigram:
    """Whole-number scores, so that ties between segmentations are common."""
    rng = random.Random(0)
    tokens = _vocabulary([*BYTE_TOKENS, *CHARACTERS, *map("".join, _merges(FREQUENT))])
    return models.Unigram([(t, -float(rng.randint(2, 6))) for t in tokens], 0, byte_fallback)
