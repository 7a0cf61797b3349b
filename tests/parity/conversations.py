"""Conversations of every shape. Each message's text has a mark that says whose it is."""

import re

TRAINED, UNTRAINED = re.compile(r"SAID\d"), re.compile(r"HEARD\d")
AWKWARD = " \n\t'q' \"d\" \\ {{ x }} <b>&amp; e\u0301 \u4e2d\U0001f600\u2028\x1c\u00a0 \r\n"
PARAMETERS = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": 'Where, such as "Z\u00fcrich"'},
        "days": {"type": "array", "items": {"type": "integer"}, "description": "Which"},
        "unit": {"type": "string", "enum": ["c", "f"], "default": "c", "description": "How"},
    },
    "required": ["city"],
}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "weather", "description": "HEARD9 it", "parameters": PARAMETERS},
    }
]
ARGUMENTS = {"city": "SAID8 <\u00e9>'", "days": [1, 2.0, 1e-7, None, True], "who": {"role": "user"}}


def user(number, text="asks"):
    return {"role": "user", "content": f"HEARD{number} {text}"}


def assistant(number, text="answers.", **fields):
    return {"role": "assistant", "content": f"SAID{number} {text}", **fields}


def system(text="rules"):
    return {"role": "system", "content": f"HEARD0 {text}"}


def call(count=1, arguments=ARGUMENTS, **fields):
    function = {"name": "weather", "arguments": arguments}
    calls = [{"id": f"call0000{i}", "type": "function", "function": function} for i in range(count)]
    return {"role": "assistant", "content": "", "tool_calls": calls, **fields}


def result(number):
    names = {"name": "weather", "tool_call_id": f"call0000{number}"}
    return {"role": "tool", "content": f"HEARD{number + 5} sunny", **names}


def in_parts(message):
    texts = [message["content"], " more"]
    return message | {"content": [{"type": "text", "text": text} for text in texts]}


PLAIN = [user(1), assistant(1)]
LONG = [system(), *(make(number) for number in range(1, 5) for make in (user, assistant))]
THOUGHTS = [assistant(number, reasoning_content="SAID7 thinks") for number in (1, 2)]
INLINE = {"role": "assistant", "content": "<think>\nSAID7 thinks\n</think>\n\nSAID1 answers"}
CONVERSATIONS = {
    "plain": {"messages": PLAIN},
    "many turns": {"messages": LONG},
    "ends with the user": {"messages": [*PLAIN, user(2)]},
    "awkward": {"messages": [system(AWKWARD), user(1, AWKWARD), assistant(1, AWKWARD)]},
    "padded": {"messages": [user(1), {"role": "assistant", "content": "\n SAID1 \n"}]},
    "an empty turn": {"messages": [user(1), {"role": "assistant", "content": ""}, *PLAIN]},
    "nulls": {"messages": [user(1) | {"name": None}, assistant(1, tool_calls=None)]},
    "parts": {"messages": [in_parts(message) for message in LONG[:5]]},
    "reasoning": {"messages": [user(1), THOUGHTS[0], user(2), THOUGHTS[1]]},
    "thinking": {"messages": [user(1), assistant(1, thinking="SAID7 thinks")]},
    "inline reasoning": {"messages": [user(1), INLINE, user(2), INLINE]},
    "no thinking": {"messages": LONG[:5], "chat_template_kwargs": {"enable_thinking": False}},
    "more thinking": {
        "messages": [user(1), THOUGHTS[0]],
        "chat_template_kwargs": {"enable_thinking": True},
    },
    "one call": {"messages": [system(), user(1), call(), result(0), assistant(1)], "tools": TOOLS},
    "two calls": {
        "messages": [user(1), call(2), result(0), result(1), assistant(1), user(2), assistant(2)],
        "tools": TOOLS,
    },
    "ends with a call": {"messages": [user(1), call(reasoning_content="SAID7")], "tools": TOOLS},
    "arguments as text": {
        "messages": [user(1), call(1, '{"city": "SAID8"}', content=None), result(0), assistant(1)],
        "tools": TOOLS,
    },
}
