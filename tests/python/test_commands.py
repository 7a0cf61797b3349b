"""Every command has a function, with the same options and results."""

import json
import runpy
from pathlib import Path

import pytest

import tokmill
from cli import TOKMILL, folder_contents, jsonl, report, run, write
from curating import stories

GENERATOR = runpy.run_path(str(Path(__file__).parents[2] / "scripts/generate_python_options.py"))
# The arguments of a command, and of its function.
CALLS = {
    "encode": ("a.jsonl -t bytes -o o/d --update", ["a.jsonl", "bytes", "o/d"], {"update": True}),
    "count": ("a.jsonl -t t.json --min-tokens 99", ["a.jsonl", "t.json"], {"min_tokens": 99}),
    "tokenize": (
        "-t bytes --special '<x>=300' --special '<y>=301' -- '-a é<x><y>'",
        ["-a é<x><y>", "bytes"],
        {"special": {"<x>": 300, "<y>": 301}},
    ),
    "compare": ("a.jsonl -t t.json -t bytes", ["a.jsonl", ["t.json", "bytes"]], {}),
    "inspect": ("a", ["a"], {}),
    "decode": ("a --range=-2: --ids", ["a"], {"range": slice(-2, None), "ids": True}),
    "grep": ("a -- '-x'", ["a", "-x"], {}),
    "locate": ("a --document 0", ["a"], {"document": 0}),
    "verify": ("a", [Path("a")], {}),
    "merge": ("a b -o o/d", [["a", "b"], "o/d"], {}),
    "convert": ("a -o o/d --format npy", ["a", "o/d"], {"format": "npy"}),
    "select": (
        "a -o o/d --documents 0-9 --exclude 2,4",
        ["a", "o/d"],
        {"documents": range(10), "exclude": [2, 4]},
    ),
    "dedup": ("a b -o o/d --near", [["a", "b"], "o/d"], {"near": True}),
    "decontaminate": ("a -o o/d --against b.jsonl", ["a", "o/d"], {"against": ["b.jsonl"]}),
    "mix": ("a=2 b=0.5 -o o/d --tokens 1K", [{"a": 2, "b": 0.5}, "o/d"], {"tokens": 1e3}),
    "shuffle": ("a -o o/d --seed 3", ["a", "o/d"], {"seed": 3}),
    "split": ("a -o o/ --ratios x=3,y=1", ["a", "o/"], {"ratios": {"x": 3, "y": 1}}),
    "pack": ("a -o o/d --length 99 --pad-id 0", ["a", "o/d", 99], {"pad_id": 0}),
    "vocab": ("a.jsonl -o o/d --replace ^b B", ["a.jsonl", "o/d"], {"replace": {"^b": "B"}}),
    "phrases": ("a.jsonl -o o/d --threshold 0.5", ["a.jsonl", "o/d"], {"threshold": 0.5}),
    "train": ("a.jsonl -o o/d --vocab-size 300", ["a.jsonl", "o/d", 300], {}),
    "fairseq-preprocess": (
        "--only-source --trainpref b.jsonl --validpref a.jsonl,n.jsonl --destdir o",
        [],
        {
            "only_source": True,
            "trainpref": "b.jsonl",
            "validpref": ["a.jsonl", "n.jsonl"],
            "destdir": "o",
        },
    ),
    "megatron-preprocess": (
        "--input n.jsonl --output-prefix o/d --tokenizer-type NullTokenizer --vocab-size 9",
        ["n.jsonl", "o/d", "NullTokenizer"],
        {"vocab_size": 9, "json_keys": ["text"]},
    ),
}


def test_the_types_are_those_of_the_program():
    assert GENERATOR["generate"](TOKMILL) == GENERATOR["OUTPUT"].read_text(), GENERATOR["__doc__"]
    assert report("manual --options").keys() == {*CALLS, "completions", "manual"}
    assert tokmill.manual().encode() == run("manual").stdout
    assert tokmill.completions("zsh").encode() == run("completions zsh").stdout


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("command", CALLS)
def test_same_result_and_files(command):
    write("n.jsonl", jsonl(["1 2"]))
    for name, count in {"a": 50, "b": 10}.items():
        write(f"{name}.jsonl", jsonl([*stories(count), "a-x"]))
        run(f"encode {name}.jsonl -t bytes -o {name} --origins")
    flags, arguments, options = CALLS[command]
    function = getattr(tokmill, command.replace("-", "_"))
    results = []
    for call in (lambda: report_of(command, flags), lambda: function(*arguments, **options)):
        Path("o").mkdir()
        result = {key: value for key, value in call().items() if "seconds" not in key}
        files = {name: data for name, data in folder_contents("o").items() if ".log" not in name}
        results.append((result, files))
        Path("o").rename(f"o{len(results)}")
    assert results[0] == results[1]
    with pytest.raises(TypeError, match="'nonesuch'"):
        function(*arguments, nonesuch=1)


def report_of(command, flags):
    return json.loads(run(f"{command} --json {flags}").stdout)
