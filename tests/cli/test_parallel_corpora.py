"""Keeping two sides aligned: split --like, and fairseq-preprocess --clean and --encoding."""

from pathlib import Path

import pytest

from cli import error, folder_contents, report, run, write
from curating import make, texts_in


def make_sides():
    make("d/de", [f"de {n}" for n in range(300)])
    make("d/en", [f"en {n}" + "!" * (n % 3) for n in range(300)])


@pytest.mark.parametrize(
    ("output", "like", "part"),
    [
        ("", "d/de", "d/de.valid"),
        ("", "d/de.train --ratios train=9,valid=1", "d/de.valid"),
        ("-o d/other", "d/other", "d/other.valid"),
        ("-o d/other", "d/de", "d/other.valid"),
        ("-o far/", "far/", "far/valid"),
        ("-o far/", "d/de --ratios train=9,valid=1 --seed 5", "far/valid"),
    ],
)
def test_split_like(output, like, part):
    make_sides()
    run(f"split d/de --ratios train=9,valid=1 --seed 5 {output}")
    run(f"split d/en --like {like}")
    numbers = [
        [text[3:].strip("!") for text in texts_in(prefix)] for prefix in (part, "d/en.valid")
    ]
    assert numbers[0] == numbers[1] != []


def test_split_like_refuses_what_would_not_match():
    make_sides()
    assert "no split" in error("split d/en --like d/de")
    run("split d/de --ratios train=1,valid=1")
    error("split d/en --like d/de --seed 1", code=2)
    make("d/short", ["x"])
    assert "300" in error("split d/short --like d/de")
    for texts in (["all the same"] * 300, [f"de {299 - n}" for n in range(300)]):
        make("d/de", texts)
        assert "changed" in error("split d/en --like d/de")
    assert not Path("d/en.train.idx").exists()


@pytest.mark.parametrize("place", ["bin/", "parts"])
def test_split_like_spares_the_parts_that_it_follows(place):
    make_sides()
    run(f"split d/de --ratios train=9,valid=1 -o {place}")
    error(f"split d/en --like {place} -o {place}", code=2)
    assert "de" in texts_in(f"{place}valid" if place.endswith("/") else f"{place}.valid")[0]


def datasets_in(folder):
    return {name: data for name, data in folder_contents(folder).items() if "log" not in name}


def test_clean_gives_what_cleaned_files_give():
    sizes = [(a, b) for a in range(9) for b in range(9)]
    kept = [(a, b) for a, b in sizes if min(a, b) >= 2 and max(a, b) <= min(7, 1.5 * min(a, b))]
    for prefix, pairs in {"raw": sizes, "clean": kept}.items():
        write(f"{prefix}.de", "".join(f"ä{a}  " * a + "\n" for a, _ in pairs).encode("latin-1"))
        write(f"{prefix}.en", "".join(f"w{b}\t" * b + "\n" for _, b in pairs))
        write(f"{prefix}.al", "".join(f"{a}-{b}\n" for a, b in pairs))
    command = "fairseq-preprocess -s de -t en --validpref raw --encoding latin-1 --align-suffix al"
    result = report(f"{command} --trainpref raw --destdir a --clean 2:7:1.5")
    run(f"{command} --trainpref clean --destdir b")
    assert datasets_in("a") == datasets_in("b")
    assert "ä2" in Path("a/dict.de.txt").read_text()
    assert result["dropped_pairs"] == len(sizes) - len(kept)
    assert result["datasets"][0]["input"] == "raw.de"


def test_clean_refuses():
    write("t.de", "a\nb\n")
    write("t.en", "a\n")
    command = "fairseq-preprocess -s de -t en --trainpref t"
    assert "t.en has 1 lines" in error(f"{command} --clean 1:9:2")
    for limits in ("1", "5:1:2", "1:5:0.5", "a:b:c"):
        error(f"{command} --clean {limits}", code=2)


def test_prefixes_of_older_flags_stay_clear():
    write("t", "a\n")
    run("fairseq-preprocess --only-source --trainpref t --enc bytes --cp")
