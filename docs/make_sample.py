"""Writes the made-up text that the README and the guide work on. It is the same on every run.

python3 docs/make_sample.py FOLDER
"""

import json
import random
import sys
from pathlib import Path

# Each phrase in English and in German.
PEOPLE = [
    ("The miller", "Der Müller"),
    ("The baker", "Die Bäckerin"),
    ("A farmer", "Ein Bauer"),
    ("My neighbour", "Meine Nachbarin"),
    ("The old captain", "Der alte Kapitän"),
    ("A child", "Ein Kind"),
]
VERBS = [
    ("buys", "kauft"),
    ("sells", "verkauft"),
    ("weighs", "wiegt"),
    ("counts", "zählt"),
    ("carries", "trägt"),
    ("finds", "findet"),
]
GOODS = [
    ("sacks", "Säcke"),
    ("apples", "Äpfel"),
    ("loaves", "Brote"),
    ("baskets", "Körbe"),
    ("candles", "Kerzen"),
    ("barrels", "Fässer"),
]
PLACES = [
    ("at the market", "auf dem Markt"),
    ("by the river", "am Fluss"),
    ("in the mill", "in der Mühle"),
    ("behind the barn", "hinter der Scheune"),
    ("on the bridge", "auf der Brücke"),
    ("in the harbour", "im Hafen"),
]

chance = random.Random(641)  # With this seed, the first stories are short enough to show.


def below(limit: int) -> int:
    # Only random() is promised to give the same numbers in every version of Python.
    return int(chance.random() * limit)


def sentence() -> tuple[str, str]:
    """One sentence, in English and in German."""
    person, verb, goods, place = (row[below(len(row))] for row in (PEOPLE, VERBS, GOODS, PLACES))
    number = 2 + below(98)
    english = f"{person[0]} {verb[0]} {number} {goods[0]} {place[0]}."
    german = f"{person[1]} {verb[1]} {place[1]} {number} {goods[1]}."
    return english, german


def story() -> str:
    """Most are short and a few are long, as in real corpora."""
    length = 1 + below(1 + below(40))
    return " ".join(sentence()[0] for _ in range(length))


def conversation() -> str:
    messages = []
    for _ in range(1 + below(3)):
        english, german = sentence()
        messages.append({"role": "user", "content": f"In German: {english}"})
        messages.append({"role": "assistant", "content": german})
    return json.dumps({"messages": messages}, ensure_ascii=False)


def web_record(number: int, pages: list[str]) -> str:
    """Some repeat the page before, as it is or under a heading."""
    texts = {0: pages[number - 1], 1: f"NEWS: {pages[number - 1]}"}
    text = texts.get(below(10), pages[number])
    url = f"https://example.com/{number}"
    return json.dumps({"id": number, "url": url, "score": 1 + below(5), "text": text})


def write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main(folder: Path) -> None:
    for name in ("a", "b"):
        records = [json.dumps({"text": story()}) for _ in range(10_000)]
        write(folder / f"corpus/{name}.jsonl", records)
    for name, size in (("train", 5_000), ("valid", 100), ("test", 100)):
        pairs = [sentence() for _ in range(size)]
        write(folder / f"parallel/{name}.en", [english for english, _ in pairs])
        write(folder / f"parallel/{name}.de", [german for _, german in pairs])
    write(folder / "chats.jsonl", [conversation() for _ in range(2_000)])
    pages = [story() for _ in range(5_000)]
    write(folder / "web/pages.jsonl", [web_record(n, pages) for n in range(len(pages))])
    write(folder / "evals/test.jsonl", [json.dumps({"text": page}) for page in pages[::250]])


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
