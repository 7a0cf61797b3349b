"""Write lib/unicode/generated_tables.inc by asking the reference library about every code point.

Hugging Face tokenizers mixes several Unicode versions: its regex engine, its normalization and
its category tests each bring their own. No single copy of the Unicode database gives its ids, so
the tables record what it does.
"""

import tempfile
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

import sentencepiece
import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers

OUTPUT = Path(__file__).resolve().parent.parent / "lib/unicode/generated_tables.inc"
CHARACTERS = [chr(c) for c in range(0x110000) if not 0xD800 <= c <= 0xDFFF]
EVERYTHING = "".join(CHARACTERS)
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)  # Composed by arithmetic, so left out of the tables.

CATEGORIES = (
    "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co Cn"
)
SCRIPTS = (
    "Arabic Armenian Bengali Bopomofo Cyrillic Devanagari Ethiopic Georgian Greek Gujarati "
    "Gurmukhi Han Hangul Hebrew Hiragana Kannada Katakana Khmer Lao Latin Malayalam Myanmar Oriya "
    "Sinhala Tamil Telugu Thai Tibetan"
)
REGIONAL_INDICATORS = [chr(c) for c in range(0x1F1E6, 0x1F200)]

# One character of each kind that the rules for graphemes tell apart.
ACUTE, GRAVE, JOINER, PICTOGRAPH = "\u0301", "\u0300", "\u200d", "\u00a9"
CONSONANT, LINKER = "\u0915", "\u094d"
LEAD, VOWEL, TRAIL = "\u1100", "\u1161", "\u11a8"

Transform = Callable[[str], str]


def regex_class(pattern: str) -> list[str]:
    split = pre_tokenizers.Split(Regex(pattern + "+"), "removed", invert=True)
    return [c for run, _ in split.pre_tokenize_str(EVERYTHING) for c in run]


def where(test: Callable[[str], bool]) -> list[str]:
    return [c for c in CHARACTERS if test(c)]


def isolated_by(stage: pre_tokenizers.PreTokenizer) -> list[str]:
    return where(lambda c: len(stage.pre_tokenize_str(c + c)) > 1)


def bert(step: str) -> Transform:
    steps = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")
    transform: Transform = normalizers.BertNormalizer(**{s: s == step for s in steps}).normalize_str
    return transform


def first_field(message: bytes, number: int) -> bytes:
    """The bytes of a string or a message in a Protocol Buffers message."""
    stream = iter(message)

    def varint() -> int:
        byte = next(stream)
        return byte if byte < 0x80 else byte - 0x80 + (varint() << 7)

    while True:
        tag, value = varint(), varint()
        content = bytes(islice(stream, value)) if tag & 7 == 2 else b""
        if tag >> 3 == number:
            return content


def mapping_to_x(characters: str) -> Transform:
    """A Precompiled normalizer. It maps a short grapheme whole, by its first character."""
    with tempfile.NamedTemporaryFile("w") as rules:
        rules.writelines(f"{ord(c):X}\t58\n" for c in characters)
        rules.flush()
        model = sentencepiece.SentencePieceNormalizer(rule_tsv=rules.name).serialized_model_proto()
    transform: Transform = normalizers.Precompiled(
        first_field(first_field(model, 3), 2)
    ).normalize_str
    return transform


def grapheme_sets() -> Iterator[tuple[str, list[str]]]:
    """The library shows its graphemes only by what a Precompiled normalizer swallows."""
    normalize = mapping_to_x("a" + ACUTE + PICTOGRAPH + CONSONANT + LEAD + VOWEL + TRAIL)

    def joins(before: str, last: str) -> bool:
        """If `last` starts a grapheme, the accent after it goes with it."""
        return normalize(before + last + GRAVE).endswith(GRAVE)

    attached = where(lambda c: normalize("a" + c) == "X")
    extenders = [c for c in attached if joins(PICTOGRAPH + c + JOINER, PICTOGRAPH)]
    prepended = where(lambda c: joins(c, "a"))
    yield "GCB=Control", where(lambda c: c not in "a\r\n" and not joins(c, ACUTE))
    yield "GCB=Extend", extenders
    yield "GCB=SpacingMark", sorted(set(attached) - set(extenders) - {JOINER})
    yield "GCB=Prepend", prepended
    yield "GCB=Regional_Indicator", REGIONAL_INDICATORS
    taken = {*prepended, *map(chr, HANGUL_SYLLABLES)}
    for name, follower in (("L", LEAD), ("V", VOWEL), ("T", TRAIL)):
        members = [c for c in CHARACTERS if c not in taken and joins(c, follower)]
        taken.update(members)
        yield f"GCB={name}", members
    yield "Extended_Pictographic", where(lambda c: joins(c + JOINER, PICTOGRAPH))
    yield "InCB=Consonant", where(lambda c: joins(c + LINKER, CONSONANT))
    linkers = [c for c in attached if joins(CONSONANT + c, CONSONANT)]
    yield "InCB=Linker", linkers
    yield (
        "InCB=Extend",
        [c for c in attached if c not in linkers and joins(CONSONANT + LINKER + c, CONSONANT)],
    )


def sets() -> Iterator[tuple[str, list[str]]]:
    for name in (CATEGORIES + " " + SCRIPTS).split():
        yield name, regex_class(rf"\p{{{name}}}")
    yield r"\\s", regex_class(r"\s")
    yield r"\\w", regex_class(r"\w")
    yield r"[\\w]", regex_class(r"[\w]")
    yield "numeric", isolated_by(pre_tokenizers.Digits(individual_digits=True))
    yield "punctuation", isolated_by(pre_tokenizers.Punctuation())
    words = pre_tokenizers.Whitespace()
    yield "word", where(lambda c: len(words.pre_tokenize_str(f"a{c}a")) == 1)
    for name, transform in (
        ("bert control", bert("clean_text")),
        ("bert accent", bert("strip_accents")),
        ("accent", normalizers.StripAccents().normalize_str),
    ):
        yield name, [c for c in CHARACTERS if not transform(c)]
    yield "bert chinese", list(changes(bert("handle_chinese_chars")))
    yield from grapheme_sets()
    folds = [c + c.casefold() for c in CHARACTERS if len(c.casefold()) > 1]
    yield "long fold", sorted({c for c in "".join(folds) if not c.isascii()})


def other_cases() -> dict[str, str]:
    """For each character, the others that a regex takes for it when it ignores case."""
    cased = regex_class(r"\p{Changes_When_Casemapped}")

    def others(c: str) -> str:
        split = pre_tokenizers.Split(Regex(f"(?i)[{c}]"), "removed", invert=True)
        return "".join(found for found, _ in split.pre_tokenize_str(" ".join(cased)) if found != c)

    return {c: found for c in cased if (found := others(c))}


def changes(transform: Transform) -> dict[str, str]:
    pairs = ((c, transform(c)) for c in CHARACTERS if ord(c) not in HANGUL_SYLLABLES)
    return {c: result for c, result in pairs if result != c}


def combining_classes() -> dict[str, int]:
    """A class never changes once assigned, so only whether the reference knows it is in doubt."""
    nfd = normalizers.NFD().normalize_str

    def reorders(c: str) -> bool:
        return any(nfd(text) != text for text in (c + "\u0334", "\u0345" + c))

    marks = where(lambda c: unicodedata.combining(c) != 0)
    return {c: unicodedata.combining(c) for c in marks if nfd(c) == c and reorders(c)}


def compositions() -> Iterator[str]:
    nfc = normalizers.NFC().normalize_str
    for c in CHARACTERS:
        match unicodedata.decomposition(c).split():
            case [first, second] if not first.startswith("<"):
                pair = chr(int(first, 16)) + chr(int(second, 16))
                if nfc(pair) == c:
                    yield pair + c


def ranges(characters: list[str]) -> Iterator[int]:
    for _, group in groupby(enumerate(map(ord, characters)), lambda pair: pair[1] - pair[0]):
        run = [code for _, code in group]
        yield from (run[0], run[-1])


def flatten(mapping: dict[str, str]) -> Iterator[int]:
    for c, result in mapping.items():
        yield from (ord(c), len(result), *map(ord, result))


def array(name: str, values: Iterable[int]) -> str:
    body = textwrap.fill(" ".join(f"{value:#x}," for value in values), 120).replace(" ", "")
    return f"constexpr char32_t {name}[] = {{\n{body}\n}};\n"


def main() -> None:
    named = list(sets())
    canonical = changes(normalizers.NFD().normalize_str)
    compatible = changes(normalizers.NFKD().normalize_str)
    parts = [
        f"// Generated by scripts/{Path(__file__).name} from tokenizers {tokenizers.__version__}.",
        "// The facts come from the Unicode Character Database, (c) Unicode, Inc.\n",
        "// First and last code point of each range.",
        *(array(f"kSet{i}", ranges(members)) for i, (_, members) in enumerate(named)),
        "constexpr NamedSet kSets[] = {",
        *(f'{{"{name}", kSet{i}}},' for i, (name, _) in enumerate(named)),
        "};\n",
        "// A code point, the length of its replacement, the replacement.",
        array("kLowercase", flatten(changes(normalizers.Lowercase().normalize_str))),
        "// These two are Python's, for chat templates. The second is only where they differ.",
        array("kUppercase", flatten(changes(str.upper))),
        array("kTitlecase", flatten({c: c.title() for c in CHARACTERS if c.title() != c.upper()})),
        array("kOtherCases", flatten(other_cases())),
        array("kCanonical", flatten(canonical)),
        "// Only where it differs from the canonical decomposition.",
        array(
            "kCompatible", flatten({c: r for c, r in compatible.items() if r != canonical.get(c)})
        ),
        "// A code point and its class.",
        array(
            "kCombiningClasses", (v for c, k in combining_classes().items() for v in (ord(c), k))
        ),
        "// Two code points and their composite, sorted.",
        array("kCompositions", map(ord, "".join(sorted(compositions())))),
    ]
    OUTPUT.write_text("\n".join(parts))


if __name__ == "__main__":
    main()
