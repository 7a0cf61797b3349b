"""What fairseq-preprocess does beyond writing fairseq's bytes, which tests/parity compares."""

import bz2
import gzip
import lzma
import random
import subprocess
from pathlib import Path

import pytest

from cli import TOKMILL, error, folder_contents, read_sequences, report, run, write, zstd
from toy_tokenizers import byte_level_bpe, plain_ids

PAIR = "fairseq-preprocess -s de -t en --trainpref train"
MONO = "fairseq-preprocess --only-source --trainpref train"
GERMAN = "b a b\n\nc b a\n"
GERMAN_IDS = [[4, 5, 4, 2], [2], [6, 4, 5, 2]]
GERMAN_DICTIONARY = b"b 3\na 2\nc 1\nmadeupword0000 0\n"


@pytest.fixture(autouse=True)
def corpus(isolated):
    write("train", GERMAN)
    write("train.de", GERMAN)
    write("train.en", "x\ny x\nz\n")


def outputs(folder="data-bin"):
    files = folder_contents(folder) if Path(folder).exists() else {}
    files.pop("preprocess.log", None)
    return files


def warnings(command):
    """The warnings of a command that succeeds."""
    stderr = run(f"{command} -q").stderr
    assert "warning" in stderr
    return stderr


def test_files_and_log():
    result = run(PAIR)
    datasets = [f"train.de-en.{lang}.{kind}" for lang in ("de", "en") for kind in ("bin", "idx")]
    assert set(outputs()) == {"dict.de.txt", "dict.en.txt", *datasets}
    assert outputs()["dict.de.txt"] == GERMAN_DICTIONARY
    assert read_sequences("data-bin/train.de-en.de") == GERMAN_IDS
    assert result.stdout == b""
    assert "warning" not in result.stderr
    for log in (result.stderr, Path("data-bin/preprocess.log").read_text()):
        assert "[de] Dictionary: 8 types" in log
        assert "[de] train.de: 3 sents, 9 tokens, 0.0% replaced (by <unk>)" in log


def test_link_named_fairseq_preprocess():
    Path("fairseq-preprocess").symlink_to(TOKMILL)
    subprocess.run(f"./{PAIR}".split(), check=True, capture_output=True)
    assert read_sequences("data-bin/train.de-en.de") == GERMAN_IDS


def test_flag_prefixes():
    run("fairseq-preprocess --source de --target=en --trainp train --dest out --only --nwordss 5")
    assert read_sequences("out/train.de-en.de") == [[4, 3, 4, 2], [2], [3, 4, 3, 2]]


def test_ambiguous_prefix():
    message = error(f"{PAIR} --threshold 2", code=2)
    assert "--thresholdsrc" in message
    assert "--thresholdtgt" in message


@pytest.mark.parametrize(
    "flags",
    [
        "--seed 7 --cpu --tpu --fp16 --bf16 --amp --memory-efficient-fp16 --no-progress-bar",
        "--log-format json --log-interval 10 --tensorboard-logdir tb --wandb-project p",
        "--criterion cross_entropy --optimizer adam --lr-scheduler fixed --scoring bleu",
        "--fp16-init-scale 4 --min-loss-scale 1e-4 --empty-cache-freq 0 --suppress-crashes",
    ],
)
def test_general_flags_change_nothing(flags):
    run(f"{MONO} {flags}")
    assert read_sequences("data-bin/train") == GERMAN_IDS


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--user-dir plugins", "--user-dir"),
        ("--task my_task", "my_task"),
        ("--dataset-impl huffman", "huffman"),
        ("--no-such-flag", "--no-such-flag"),
        ("--joined-dictionary --srcdict train --tgtdict train", "--joined-dictionary"),
    ],
)
def test_refused_flags(flags, named):
    assert named in error(f"{PAIR} {flags}", code=2)
    assert outputs() == {}


def test_dictionary_needs_a_source():
    assert "--trainpref" in error("fairseq-preprocess --only-source --testpref train", code=2)


@pytest.mark.parametrize(("language", "advice"), [("de", "--srcdict"), ("en", "--tgtdict")])
def test_existing_dictionary_is_kept(language, advice):
    write(f"data-bin/dict.{language}.txt", "old 1\n")
    message = error(PAIR, code={1, 2})
    assert f"dict.{language}.txt" in message
    assert advice in message
    assert outputs() == {f"dict.{language}.txt": b"old 1\n"}


def test_given_dictionary_may_be_the_one_in_destdir():
    run(f"{MONO} --dict-only")
    run(f"{MONO} --srcdict data-bin/dict.txt")
    assert outputs()["dict.txt"] == GERMAN_DICTIONARY
    assert read_sequences("data-bin/train") == GERMAN_IDS


def test_failed_run_keeps_a_given_dictionary_in_destdir():
    write("data-bin/dict.txt", GERMAN_DICTIONARY)
    error(f"{MONO} --srcdict data-bin/dict.txt --validpref gone")
    assert outputs()["dict.txt"] == GERMAN_DICTIONARY


def test_repeated_word_names_both_lines():
    write("given", "".join(f"w{'abcdefghijklmnopqrstuvwxyz'[i]} 1\n" for i in [*range(22), 16]))
    message = error(f"{MONO} --srcdict given")
    assert all(part in message for part in ("given", "wq", "17", "23"))


def test_sentencepiece_vocab_is_no_dictionary():
    write("given", "<unk>\t0\n<s>\t0\n</s>\t0\n▁a\t-3.25\n")
    assert "SentencePiece" in error(f"{MONO} --srcdict given")


@pytest.mark.parametrize(
    "content", [None, b"a\nb \xff\n", gzip.compress(b"a b\n" * 99)[:-9]], ids=["gone", "bad", "cut"]
)
def test_failed_run_leaves_no_dictionary(content):
    write("valid.de", "a\nb\n")
    if content:
        write("valid.en", content)
    assert "valid.en" in error(f"{PAIR} --validpref valid")
    assert [name for name in outputs() if "dict" in name] == []
    write("valid.en", "x\nz\n")
    run(f"{PAIR} --validpref valid")
    assert read_sequences("data-bin/valid.de-en.en") == [[4, 2], [6, 2]]


@pytest.mark.parametrize("options", ["", "-j 3 --shard-size 8"])
def test_first_lone_cr_is_placed(options):
    write("train", "a\r\n" * 36 + "b\rc\n" + "d\n" * 20 + "e\rf\n")
    message = warnings(f"{MONO} {options}")
    assert "train:37" in message or "line 37" in message
    assert message.count("warning") == 1
    assert len(read_sequences("data-bin/train")) == 60


def test_crlf_is_no_cause_for_a_warning():
    write("train", GERMAN.replace("\n", "\r\n"))
    assert run(f"{MONO} -q --shard-size 1").stderr == ""
    assert read_sequences("data-bin/train") == GERMAN_IDS


def test_bom_stays_with_a_warning():
    write("train", "\ufeffa\n")
    message = warnings(MONO)
    assert "BOM" in message or "byte order mark" in message.replace("-", " ")
    assert outputs()["dict.txt"].startswith("\ufeffa 1\n".encode())


@pytest.mark.parametrize("flag", ["--bpe sentencepiece", "--tokenizer moses"])
def test_flags_that_encode_nothing(flag):
    message = warnings(f"{MONO} {flag}")
    assert flag.split()[0] in message
    assert "--encode" in message
    assert read_sequences("data-bin/train") == GERMAN_IDS


def test_unequal_lengths():
    write("train.de", "a\n" * 41)
    write("train.en", "x\n" * 57)
    message = warnings(PAIR)
    assert "41" in message
    assert "57" in message


def test_unknown_rate_suggests_the_wrong_dictionary():
    write("train", GERMAN * 500)
    write("given", "x 1\n")
    assert "dictionary" in warnings(f"{MONO} --srcdict given")


@pytest.mark.parametrize("impl", ["mmap", "raw"])
@pytest.mark.parametrize(
    ("suffix", "compress"),
    {"gz": gzip.compress, "zst": zstd, "xz": lzma.compress, "bz2": bz2.compress}.items(),
)
def test_compressed_input_is_found(suffix, compress, impl):
    run(f"{PAIR} --dataset-impl {impl} --destdir plain")
    Path("train.de").unlink()
    write(f"train.de.{suffix}", compress(GERMAN.encode()))
    run(f"{PAIR} --dataset-impl {impl}")
    assert outputs() == outputs("plain")


def test_plain_input_comes_before_compressed():
    write("train.gz", gzip.compress(b"other\n"))
    run(MONO)
    assert read_sequences("data-bin/train") == GERMAN_IDS


@pytest.mark.parametrize("mode", ["", "--dataset-impl lazy", "--encode t.json"])
def test_same_bytes_at_any_parallelism(mode):
    parts = ["hello", "é", "語", "x" * 40, "12", " ", " ", "\u3000", "\n", "\r", "\r\n"]
    write("train", "".join(random.Random(0).choices(parts, k=1500)))
    write("t.json", byte_level_bpe())
    run(f"{MONO} {mode} -j 1")
    variants = ["--workers 4", "-j 1 --shard-size 1", "-j 3 --shard-size 17", "--shard-size 200"]
    for number, options in enumerate(variants):
        run(f"{MONO} {mode} {options} --destdir {number}")
        assert outputs(str(number)) == outputs(), options


def test_encode_strips_lines_and_adds_no_template():
    write("t.json", byte_level_bpe(before=["<s>"], after=["</s>"]))
    write("train", "  hello w\u3000\n \na</s>\n")
    run(f"{MONO} --encode t.json")
    lines = run("decode data-bin/train --dict data-bin/dict.txt").stdout.decode().splitlines()
    assert lines == [" ".join(map(str, plain_ids(text))) for text in ("hello w", "", "a</s>")]


def test_encode_to_pieces():
    write("t.json", byte_level_bpe())
    write("train", "hello w w\n")
    run(f"{MONO} --encode t.json --symbols pieces --padding-factor 1")
    assert outputs()["dict.txt"].decode() == "Ġw 2\nhello 1\n"


@pytest.mark.parametrize("impl", ["mmap", "lazy"])
def test_inspect_and_decode(impl):
    run(f"{MONO} --dataset-impl {impl} --thresholdsrc 2")
    dataset = "data-bin/train --dict data-bin/dict.txt"
    result = report(f"inspect {dataset}")
    assert (result["sequences"], result["tokens"]) == (3, 9)
    assert (result["lengths"]["min"], result["lengths"]["max"]) == (1, 4)
    assert run(f"decode {dataset}").stdout == b"b a b\n\n<unk> b a\n"
    assert run("decode data-bin/train --ids --range 2:").stdout.split() == b"3 4 5 2".split()


def test_decode_with_too_small_a_dictionary():
    run(MONO)
    write("small", "b 1\n")
    assert "5" in error("decode data-bin/train --dict small")


def test_padding_has_a_limit():
    assert "at most 1048576" in error(f"{MONO} --padding-factor 2000000000", code=2)


def test_saving_a_dictionary_warns_that_it_loses_its_marks():
    marked = b"<unk> 5 #fairseq:overwrite\na 1\n"
    write("marked.txt", marked)
    assert "#fairseq:overwrite" in warnings(f"{MONO} --srcdict marked.txt")
    assert b"#fairseq" not in outputs()["dict.txt"]
    write("data-bin/dict.txt", marked)
    assert "stays as it is" in warnings(f"{MONO} --srcdict data-bin/dict.txt")
    assert outputs()["dict.txt"] == marked


def test_one_sides_dictionary_does_not_overwrite_the_others():
    run(PAIR)
    before = outputs()
    swapped = "--srcdict data-bin/dict.en.txt --tgtdict data-bin/dict.de.txt"
    assert "overwrite" in error(f"{PAIR} {swapped}", code=2)
    assert outputs() == before


def test_a_tokenizers_ids_in_fairseqs_format_get_a_warning():
    run("encode train -t bytes -o megatron")
    for command in ("encode train -t bytes", "convert megatron", "merge megatron megatron"):
        assert "fairseq-preprocess --encode" in warnings(f"{command} -o x --format fairseq")
    write("dict.txt", GERMAN_DICTIONARY)
    assert run("encode train -t dict.txt -o y --format fairseq -q").stderr == ""
    assert b"--format fairseq" not in run("encode --help").stdout


def test_decoding_without_the_dictionary_names_it():
    run(MONO)
    assert "--dict" in error("decode data-bin/train", code=2)
    assert "--dict" in warnings("decode data-bin/train -t bytes")
    run("shuffle data-bin/train -o shuffled")
    assert "--dict" in warnings("decode shuffled -t bytes")


def test_merging_across_dictionaries_gets_a_warning():
    run(PAIR)
    run(f"{PAIR} --destdir same")
    write("train.de", "other words\n" * 3)
    run(f"{PAIR} --destdir other")
    merge = "merge -o out data-bin/train.de-en.de"
    assert run(f"{merge} same/train.de-en.de -q").stderr == ""
    assert "--dict" in warnings(f"{merge} other/train.de-en.de")
    assert "--dict" in warnings(f"{merge} data-bin/train.de-en.en")
