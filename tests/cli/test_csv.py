"""CSV and TSV: dialects, headers, and rows that are broken."""

import csv
import gzip
import random

import pytest

from cli import csv_rows, documents, error, listed_errors, manifest, report, run, write

SHARDINGS = ["", "-j 3 --shard-size 1"]
PIECES = ["a", "some longer words", " ", ",", ";", "\t", "|", '"', '""', "\n", "\r\n", "é", "\\"]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.csv", "text\na\nb", ""),
        ("IN.CSV", "\ufefftext,id\r\na,1\r\n\r\nb,2\r\n\r\n", ""),
        ("in.csv", "id,text\r1,a\r2,b\r", ""),
        ("in.csv", '"id","text"\n"1","a"\n"2","b"', ""),
        ("in.csv", "id;text\n1,5;a\n2,5;b\n", ""),
        ("in.csv", "id\ttext\n1\ta\n2\tb\n", ""),
        ("in.csv", "id|text\n1|a\n2|b\n", ""),
        ("in.tsv", "id\ttext\n1,2\ta\n3;4\tb\n", ""),
        ("in.csv", "id, Text \n1,a\n2,b\n", ""),
        ("in.csv", "Text,text\nx,a\ny,b\n", ""),
        ("in.csv", "id,text,,\n1,a,,\n,,,\n2,b,,\n", ""),
        ("in.csv", "text,body\nx,a\ny,b\n", "--key body"),
        ("in.csv", "id:text\n1:a\n2:b\n", "--delimiter :"),
        ("in.csv", "id\ttext\n1\ta\n2\tb\n", r"--delimiter '\t'"),
        ("in.tsv", 'id\ttext\n"1\ta\n2"\tb\n', "--no-quotes"),
        ("in.csv", "\ufeff1,a\n2,b\n", "--header-line 0 --key 2"),
        ("in.csv", "text,x\nid,text\n1,a\n2,b\n", "--header-line 2"),
        ("in.txt", "id,text\n1,a\n2,b\n", "--input-format csv"),
        ("in.txt", "id\ttext\n1\ta\n2\tb\n", "--input-format tsv"),
    ],
)
def test_dialect(name, content, options):
    write(name, content)
    assert documents(f"{name} {options}") == ["a", "b"]


@pytest.mark.parametrize("title", ["My export\n", "My export;\n;\n", "sep=;\n", "a, b\n\nc\n"])
def test_title_above_the_header_is_left_out_with_a_warning(title):
    write("in.csv", f"{title}id;text\n1;a\n")
    assert documents("in.csv") == ["a"]
    header_line = title.count("\n") + 1
    assert f"in.csv:{header_line}:" in run("count in.csv -t bytes -q").stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("id,body\n1,a\n", ['"id", "body"', "--key"]),
        ("1,a\n2,b\n", ["--header-line 0"]),
        ("id:text\n1:a\n", ["--delimiter"]),
        ("Text,TEXT\na,b\n", ["--key"]),
        ("kind,body\nimage,a\ntext,b\nimage,c\n", ["--key", "--header-line"]),
    ],
)
def test_unclear_header_names_the_flag_that_settles_it(content, advice):
    write("in.csv", content)
    message = error("count in.csv -t bytes --on-error skip")
    assert all(part in message for part in ["in.csv", *advice]), message


@pytest.mark.parametrize("content", ["", "id,text", "id,text\n\n"])
def test_file_without_rows(content):
    write("in.csv", content)
    assert documents("in.csv") == []


@pytest.mark.parametrize("sharding", SHARDINGS)
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,b,c", "3 fields"),
        (b"2", "field"),
        (b'2,"b" c', "--no-quotes"),
        (b'2,"b', "--no-quotes"),
        (b"2,\x8e", "0x8e"),
    ],
)
def test_bad_row(row, cause, sharding):
    write("in.csv", b'id,text\n1,"x\nx"\n' + row + b'\n3,y\n4,"z"\n')
    message = error(f"count in.csv -t bytes {sharding}")
    assert "in.csv:4:" in message
    assert cause in message
    assert documents(f"in.csv --on-error skip {sharding}") == ["x\nx", "y", "z"]
    assert listed_errors() == [("in.csv", 4, "skipped")]


@pytest.mark.parametrize("seed", range(24))
def test_reads_what_pythons_csv_writes(seed):
    rng = random.Random(seed)
    names = ["id", "url", "n"][: rng.randrange(4)]
    column = rng.randint(0, len(names))
    names.insert(column, "text")
    rows = [["".join(rng.choices(PIECES, k=rng.randrange(8))) for _ in names] for _ in range(60)]
    content = csv_rows(
        [names, *rows],
        delimiter=rng.choice(",;\t|") if len(names) > 1 else ",",
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    write("in.csv", rng.choice([bytes, gzip.compress])(content))
    sharding = f"-j {rng.randint(1, 4)} --shard-size {rng.choice([1, 7, 100, 1000])}"
    assert documents(f"in.csv --keep-empty {sharding}") == [row[column] for row in rows]


@pytest.mark.parametrize("sharding", SHARDINGS)
@pytest.mark.parametrize("row", [r'1,"say \"hi\""', r'1,"a\",b"', r'1,"5\""'])
def test_backslash_escapes_are_named_and_read(row, sharding):
    write("in.csv", f"id,text\n{row}\n" + r'2,"c:\\d,\e\\"' + "\n3,f\\\n")
    assert "--backslash-escapes" in error("count in.csv -t bytes")
    first = row[3:-1].replace('\\"', '"')
    assert documents(f"in.csv --backslash-escapes {sharding}") == [first, "c:\\d,\\e\\", "f\\"]
    assert manifest()["options"]["backslash_escapes"]


@pytest.mark.parametrize(
    ("written", "name", "options"),
    [
        ('"a""b"', 'a"b', ""),
        (r'"a\"b"', 'a"b', "--backslash-escapes"),
        (r'"a\\b"', r"a\b", "--backslash-escapes"),
    ],
)
def test_a_header_is_unquoted_like_a_row_each_time_it_comes(written, name, options):
    write("in.csv", f"id,{written}\n1,x\n" * 2)
    assert documents(f"in.csv --key '{name}' {options}") == ["x", "x"]


@pytest.mark.parametrize("content", ["id,text\n1,a\n", '"id","text"\n1,a\n', "text\na\n"])
def test_joined_files_with_byte_order_marks(content):
    write("in.csv", f"\ufeff{content}" * 2)
    assert documents("in.csv") == ["a", "a"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_misquoted_rows_take_linear_time(line_end):
    rows = 400_000  # In quadratic time, these would take half an hour.
    write("in.csv", f"id,x,text{line_end}" + f'1,a"b,"c{line_end}' * rows)
    assert report("count in.csv -t bytes --on-error skip")["skipped_records"] == rows


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ('id,review\n1,Good\n2,"Bad; slow; ugly; loud"\n', '"id", "review"'),
        ('review\nGood stuff\n"Bad; really bad"\nok; fine\n', '"review"'),
        ("Report\nof May\nid;review\n1;Good\n", '"id", "review"'),
    ],
)
def test_a_missing_column_lists_the_header_and_no_row_of_data(content, columns):
    write("in.csv", content)
    assert f"the file has {columns};" in error("count in.csv -t bytes")


def test_a_key_is_never_ignored_in_silence():
    write("part-00000", "id,text\n1,a\n")
    assert "--key chooses nothing" in run("count part-00000 -t bytes --key text").stderr
    assert "warning" not in run("count part-00000 -t bytes").stderr
