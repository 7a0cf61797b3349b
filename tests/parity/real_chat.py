"""apply_chat_template and its Jinja, for remote.py to serve beside Transformers 5."""

import datetime
from functools import cache

from transformers import AutoTokenizer, logging
from transformers.utils import chat_template_utils

logging.set_verbosity_error()


class FixedDay(datetime.datetime):
    @classmethod
    def now(cls):
        return cls(2025, 3, 9)


chat_template_utils.datetime = FixedDay
load = cache(AutoTokenizer.from_pretrained)


def apply(folder, template, records):
    """For each record its ids, its mask and each id's characters in the text, or None."""
    tokenizer = load(folder)
    results = []
    for record in records:
        options = {"tools": record.get("tools"), "chat_template": template}
        options |= record.get("chat_template_kwargs", {})
        try:
            text = tokenizer.apply_chat_template(record["messages"], tokenize=False, **options)
        except Exception:
            results.append(None)
            continue
        out = tokenizer.apply_chat_template(
            record["messages"], return_assistant_tokens_mask=True, **options
        )
        results.append([out["input_ids"], out["assistant_masks"], out.encodings[0].offsets, text])
    return results


def render(templates, variables):
    """The text of each template, or None if it fails."""
    results = []
    for template in templates:
        try:
            results.append(chat_template_utils._compile_jinja_template(template).render(variables))
        except Exception:
            results.append(None)
    return results
