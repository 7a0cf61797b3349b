"""Megatron-Core's tokenizers and datasets, for remote.py to serve in the environment with them."""

from argparse import Namespace
from typing import Any

import numpy as np
from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
from megatron.core.datasets.indexed_dataset import DType, IndexedDataset
from megatron.core.datasets.utils import Split
from megatron.core.tokenizers.text.libraries.megatron_hf_tokenizer import MEGATRON_CONFIG_MAP
from megatron.core.tokenizers.utils.build_tokenizer import build_tokenizer

NONE_BY_DEFAULT = """tokenizer_model vocab_file merge_file vocab_size special_tokens chat_template
    metadata_path tiktoken_pattern tokenizer_hf_no_use_fast tokenizer_hf_no_include_special_tokens
    tokenizer_sentencepiece_legacy trust_remote_code use_gigatoken"""
DEFAULTS = {
    **dict.fromkeys(NONE_BY_DEFAULT.split()),
    "tiktoken_num_special_tokens": 1000,
    "tokenizer_sentencepiece_ignore_extra_whitespaces": True,
}


def _tokenizer(options: dict[str, Any]) -> Any:
    if entry := MEGATRON_CONFIG_MAP.get(options["tokenizer_type"]):
        # These types take their settings from the hub; the vocabulary's folder has the same ones.
        entry["tokenizer_name"] = options["vocab_file"].rpartition("/")[0]
    return build_tokenizer(Namespace(**(DEFAULTS | options)))


def tokenize(options: dict[str, Any], texts: list[str]) -> dict[str, Any]:
    tokenizer = _tokenizer(options)
    return {
        "ids": [tokenizer.tokenize(text) for text in texts],
        "eod": tokenizer.eod,
        "dtype": DType.optimal_dtype(tokenizer.vocab_size).__name__,
    }


def gpt_samples(options: dict[str, Any], prefix: str, length: int) -> list[list[int]]:
    """One epoch of samples, each with the label of its last token."""
    config = GPTDatasetConfig(
        random_seed=1,
        sequence_length=length,
        tokenizer=_tokenizer(options),
        reset_position_ids=False,
        reset_attention_mask=False,
        eod_mask_loss=False,
    )
    indexed = IndexedDataset(prefix)
    sequences = np.arange(len(indexed), dtype=np.int32)
    dataset = GPTDataset(indexed, prefix, sequences, None, Split.train, config)
    samples = (dataset[index] for index in range(len(dataset)))
    return [[*sample["tokens"].tolist(), int(sample["labels"][-1])] for sample in samples]
