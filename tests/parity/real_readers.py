"""The trainers' own readers, for remote.py. Each environment has only some of them."""

from pathlib import Path


def hf(folder):
    from datasets import load_from_disk

    return load_from_disk(folder).to_dict()


def parquet(folder):
    from datasets import load_dataset

    return load_dataset(folder, split="train", cache_dir="cache").to_dict()


def mds(folder):
    from streaming import StreamingDataset

    dataset = StreamingDataset(local=folder, batch_size=1)
    samples = [dataset[i] for i in range(len(dataset))]
    return {name: [sample[name].tolist() for sample in samples] for name in samples[0]}


def datatrove(folder, length):
    from datatrove.utils.dataset import DatatroveFolderDataset

    size = int(next(Path(folder).glob("*.metadata")).read_text().split("\n")[0].split("|")[1])
    dataset = DatatroveFolderDataset(folder, length - 1, token_size=size, return_positions=True)
    windows = [dataset[i] for i in range(len(dataset))]
    return {name: [window[name].tolist() for window in windows] for name in windows[0]}


def olmo(folder, length):
    import numpy as np
    from olmo_core.data import NumpyFSLDataset
    from olmo_core.data.utils import iter_document_indices

    paths = sorted(Path(folder).glob("*.npy"))
    dataset = NumpyFSLDataset(
        *paths,
        sequence_length=length,
        pad_token_id=0,
        eos_token_id=0,
        vocab_size=65536,
        dtype=np.uint16,
        label_mask_paths=[path.with_suffix(".mask") for path in paths],
    )
    windows = [dataset[i] for i in range(len(dataset))]
    spans = [span for path in paths for span in iter_document_indices(path, dtype=np.uint16)]
    return {name: [w[name].tolist() for w in windows] for name in ("input_ids", "label_mask")} | {
        "lengths": [end - start for start, end in spans]
    }


def train(folder, tokenizer_folder, is_packed):
    """The loss of each step of a tiny model, and the labels of the first row as TRL collates it."""
    from datasets import load_from_disk
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, set_seed
    from trl import SFTConfig, SFTTrainer

    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(tokenizer_folder)
    sizes = {"hidden_size": 64, "intermediate_size": 16, "num_hidden_layers": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), num_attention_heads=2, **sizes))
    config = SFTConfig(
        "trained",
        max_steps=6,
        learning_rate=0.01,
        per_device_train_batch_size=2,
        logging_steps=1,
        save_strategy="no",
        report_to=[],
        use_cpu=True,
        bf16=False,
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": is_packed},
    )
    trainer = SFTTrainer(
        model, config, train_dataset=load_from_disk(folder), processing_class=tokenizer
    )
    trainer.train()
    batch = trainer.data_collator([trainer.train_dataset[0]])
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    return losses, {
        name: batch[name][0].tolist() for name in ("labels", "position_ids") if name in batch
    }
