"""Masks for each way of writing a template, and what a template may not do."""

from pathlib import Path

import pytest

from chats import CHAT, TEMPLATE, encode_chats, message, turns, write_chats
from cli import error, run

ENCODE = f"encode in.jsonl -t bytes -o out {CHAT}"
TURN = "<{{ m.role }}>{{ m.content }}<end>"
PROMPT = "{{ '<assistant>' if add_generation_prompt }}"
USUAL = "<user>a<end><assistant>«b<end>»<user>c<end><assistant>«d<end>»"


def each(body):
    return "{% for m in messages %}" + body + "{% endfor %}"


STYLES = {
    "a loop": (each(TURN) + PROMPT, USUAL),
    "indexes": (
        "{% for i in range(messages|length) %}{% set other = messages[i - 1] %}"
        "{% set m = messages[i] %}" + TURN + "{% endfor %}" + PROMPT,
        USUAL,
    ),
    "a macro": (
        "{% macro turn(m) %}" + TURN + "{% endmacro %}" + each("{{ turn(m) }}") + PROMPT,
        USUAL,
    ),
    "gathered": (
        "{% set ns = namespace(all='') %}{% set end = '<' + 'end>' %}"
        + each("{% set ns.all = ns.all ~ '<' ~ m.role ~ '>' ~ m.content ~ end %}")
        + "{{ ns.all|trim }}"
        + PROMPT,
        USUAL,
    ),
    "rebuilt": (
        "{% set ns = namespace(all=[]) %}"
        + each("{% set ns.all = ns.all + [{'role': m.role, 'content': m.content ~ ''}] %}")
        + "{% set messages = ns.all %}"
        + each(TURN)
        + PROMPT,
        USUAL,
    ),
    "a prompt within the loop": (each(TURN + "{% if loop.last %}" + PROMPT + "{% endif %}"), USUAL),
    "closed by the next": (
        each("{{ '<end>' if not loop.first }}<{{ m.role }}>{{ m.content }}") + "<end>" + PROMPT,
        USUAL,
    ),
    "a prompt that opens more": (each(TURN) + PROMPT.replace(">'", "><think>'"), USUAL),
    "no end token": (
        each("<{{ m.role }}>{{ m.content }}") + PROMPT,
        "<user>a<assistant>«b<user>»c<assistant>«d»",
    ),
    "no prompt": (
        each("{{ '[' + m.content + ']' if m.role == 'user' else m.content + '</s> ' }}"),
        "[a]«b</s>» [c]«d</s>» ",
    ),
    "only the last thinks": (
        each(TURN.replace(">", ">{{ '<think></think>' if loop.last and m.role != 'user' }}", 1))
        + PROMPT.replace(">'", "><think>'"),
        USUAL.replace("«d", "<think>«</think>d"),
    ),
    "all but the last closed": (
        each("<s>{{ m.role }}:{{ m.content }}{{ '<end>' if not loop.last }}")
        + "{{ '<end><s>assistant:' if add_generation_prompt }}",
        "<s>user:a<end><s>assistant:«b<end>»<s>user:c<end><s>assistant:«d»",
    ),
    "a turn that opens the next": (
        "[Q] "
        + each(
            "{{ m.content }}{{ ' [A]' if m.role == 'user' else '</s>' }}"
            "{{ '[Q] ' if m.role != 'user' and not loop.last }}"
        ),
        "[Q] a [A]«b</s>»[Q] c [A]«d</s>»",
    ),
    "a prompt that is not asked for": (
        each(TURN + "{{ '<assistant>' if loop.last and m.role == 'user' }}"),
        USUAL,
    ),
    "tags": (
        each(
            "{% if m.role == 'user' %}.{% else %}"
            "{% generation %}({{ m.content }}){% endgeneration %}{% endif %}"
        ),
        ".«(b)».«(d)»",
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_masks(style):
    template, expected = STYLES[style]
    assert encode_chats([turns("a", "b", "c", "d")], template) == [expected]


@pytest.mark.parametrize(
    "number",
    ["1e999", "-1e-999", "9" * 400 + "e-1", "0." + "0" * 400 + "1e1", "000." + "0" * 400 + "1"],
)
def test_a_number_beyond_a_double_becomes_what_it_does_in_python(number):
    template = each("<{{ m.role }}>{{ m.content|float }}<end>") + PROMPT
    assert encode_chats([turns(number, "1")], template) == [
        f"<user>{float(number)}<end><assistant>«1.0<end>»"
    ]


def test_tool_calls_are_trained_and_their_results_are_not():
    template = each("<{{ m.role }}>{{ m.content }}{{ m.calls|tojson if m.calls }}<end>") + PROMPT
    messages = [message("user", "a"), message("assistant", "", calls=[{"role": "user"}])]
    messages += [message("tool", "r"), message("assistant", "")]
    assert encode_chats([{"messages": messages}], template) == [
        '<user>a<end><assistant>«[{"role": "user"}]<end>»<tool>r<end><assistant>«<end>»'
    ]


@pytest.mark.parametrize(
    "template",
    [
        "{{ messages|map(attribute='content')|join }}",
        each("{{ m.content }}{{ messages[0].content }}"),
        each(TURN) + PROMPT.replace("assistant", "bot"),
    ],
)
def test_a_mask_that_is_not_certain_is_refused(template):
    write_chats([turns("a", "b")], template)
    assert "the mask is not certain" in error(ENCODE)
    run(f"{ENCODE} --train-on all")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% include 'secret' %}", 'line 1: the tag "include" is not supported'),
        ("\n{% if false %}{{ a|wordwrap }}{% endif %}", 'line 2: the filter "wordwrap" is not'),
        ("{{ a|nothing }}", 'there is no filter "nothing"'),
        ("{{ a.zfill(2) }}", 'the method "zfill" is not supported'),
        ("{{ lipsum() }}", '"lipsum" is not supported'),
        ("{% for a in b recursive %}{% endfor %}", "a recursive loop is not supported"),
        (each("{{ loop.cycle(1) }}"), "loop.cycle is not supported"),
        ("{% if a %}", "endif is missing"),
        ("{{ 'a }}", "a string is not closed"),
        ("{% break %}", "break has no loop"),
        ("{{ " + "(" * 5000 + ")" * 5000 + " }}", "nests deeper than the limit"),
        ("{{ a" + ".b" * 5000 + " }}", "nests deeper than the limit"),
        (" " * (1 << 20), "more than the limit of 1048576 bytes"),
    ],
    ids=range(13),
)
def test_refused_before_any_work(source, cause):
    write_chats([], source + "{{ messages }}")
    assert cause in error(ENCODE)
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ raise_exception('No ' ~ messages[0].content) }}", "template refuses it: No a"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "steps"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "nests deeper than the limit"),
        ("{{ ('a' * 9999) * 9999 }}", "writes more than the limit"),
        ("{{ [[0] * 9999] * 9999 }}", "limit"),
        (
            "{% set n = namespace(a=[]) %}{% for _ in range(999) %}{% set n.a = [n.a] %}"
            "{% endfor %}{{ n.a }}",
            "nests deeper",
        ),
        ("{{ 'a'|map(" + "'map', " * 99 + "'abs')|list }}", "limit of 64 arguments"),
        ("{{ 9 ** 99 }}", "limit of 64 bits"),
        ("{{ messages.pop() }}", "may not change a list"),
        ("{{ ''.__class__.mro() }}", '"__class__" is undefined'),
    ],
    ids=range(10),
)
def test_a_template_is_kept_in_bounds(source, cause):
    write_chats([turns("a", "b")], source + TEMPLATE)
    assert cause in error(ENCODE)


def test_the_date_must_be_given():
    template = "{{ strftime_now('%a %d %b %Y, %j %H%Z') }}" + each(TURN) + PROMPT
    write_chats([], template)
    assert "pass --date" in error(ENCODE, code=2)
    found = encode_chats([turns("a", "b", "c", "d")], template, "--date 2024-03-01")
    assert found == ["Fri 01 Mar 2024, 061 00" + USUAL]


@pytest.mark.parametrize("style", ["a loop", "gathered", "rebuilt"])
def test_very_many_turns_stay_within_the_limits(style):
    template, expected = STYLES[style]
    assert encode_chats([turns(*"abcd" * 5000)], template) == [expected * 5000]
