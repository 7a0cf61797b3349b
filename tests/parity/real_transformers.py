"""AutoTokenizer, for remote.py to serve in an environment with Transformers 4 or 5."""

from transformers import AutoTokenizer, logging

logging.set_verbosity_error()


def encode(folder: str, texts: list[str]) -> list[list[int]] | str:
    """The ids, or why this version cannot load the folder or encode with it."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        return tokenizer(texts)["input_ids"]
    except Exception as error:
        return f"{type(error).__name__}: {error}"
