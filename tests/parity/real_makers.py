"""The makers' own tokenizers of Llama and Mistral, for remote.py to serve."""

from importlib import import_module, resources


def llama(generation: int, texts: list[str]) -> dict:
    module = import_module(f"llama_models.llama{generation}.tokenizer")
    tokenizer = module.Tokenizer.get_instance()
    texts = [*texts, " a".join(tokenizer.special_tokens)]
    return {
        "path": str(resources.files(f"llama_models.llama{generation}") / "tokenizer.model"),
        "texts": texts,
        "ids": [tokenizer.encode(t, bos=False, eos=True, allowed_special="all") for t in texts],
    }


def tekken(name: str, texts: list[str]) -> dict:
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    path = resources.files("mistral_common") / "data" / name
    tokenizer = Tekkenizer.from_file(str(path))
    return {
        "path": str(path),
        "special": [tokenizer.id_to_piece(i) for i in range(tokenizer.num_special_tokens)],
        "ids": [tokenizer.encode(text, bos=False, eos=True) for text in texts],
    }
