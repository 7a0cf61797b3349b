"""Builds GPT datasets from a command line, with the parser of Megatron's training scripts.

For remote.py to serve. Training itself needs a GPU, so this stops at the samples.
"""

from argparse import ArgumentParser
from typing import Any

from megatron.core.datasets.blended_megatron_dataset_builder import BlendedMegatronDatasetBuilder
from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
from megatron.core.tokenizers.utils.build_tokenizer import build_tokenizer
from megatron.training.arguments import add_megatron_arguments
from megatron.training.utils import get_blend_and_blend_per_split


def first_samples(flags: list[str]) -> dict[str, Any]:
    """The end token's id, and the ids of the first training and validation samples."""
    arguments = add_megatron_arguments(ArgumentParser(allow_abbrev=False)).parse_args(flags)
    arguments.rank = 0  # Megatron takes it from the launcher.
    tokenizer = build_tokenizer(arguments)
    blend, blend_per_split = get_blend_and_blend_per_split(arguments)
    config = GPTDatasetConfig(
        random_seed=arguments.seed,
        sequence_length=arguments.seq_length,
        blend=blend,
        blend_per_split=blend_per_split,
        split=arguments.split,
        path_to_cache=arguments.data_cache_path,
        tokenizer=tokenizer,
        reset_position_ids=arguments.reset_position_ids,
        reset_attention_mask=arguments.reset_attention_mask,
        eod_mask_loss=arguments.eod_mask_loss,
    )
    builder = BlendedMegatronDatasetBuilder(GPTDataset, [8, 8, 0], lambda: True, config)
    train, valid, _ = builder.build()
    return {
        "eod": tokenizer.eod,
        "train": train[0]["tokens"].tolist(),
        "valid": valid[0]["tokens"].tolist(),
    }
