"""The rivals suite as an SVG bar chart, in colours that suit both light and dark pages."""

from html import escape
from pathlib import Path

from benchmark.plan import Row
from benchmark.storage import say

INK = "#7a828c"
COLOURS = ("#3987e5", "#e07b28", "#1fa67a", "#a974d9", "#d6608c")
WIDTH, HEIGHT, MARGIN, TOP, BASE = 760, 280, 12, 60, 250


def _text(x: float, y: float, text: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} rx="2" fill="{colour}"/>'


def draw(rows: list[Row], threads: int, file: Path) -> None:
    if not rows:
        say(f"there is nothing to draw in {file}")
        return
    tokenizers = list(dict.fromkeys(row["tokenizer"] for row in rows))
    corpora = list(dict.fromkeys(row["corpus"] for row in rows))
    colours = [COLOURS[number % len(COLOURS)] for number in range(len(corpora))]
    unit = (BASE - TOP) / max(1, *(float(row["speed-up"]) for row in rows))
    right = WIDTH - MARGIN - 64  # The rest is for the name of the line at 1.
    group = (right - MARGIN) / len(tokenizers)
    bar = min(40, group / (len(corpora) + 0.7))

    title = f"tokmill: times as fast as gigatoken, file to file, on {threads} thread"
    title += "s" if threads > 1 else ""
    parts = [
        f"<title>{title}</title>",
        _text(MARGIN, 20, title, 'font-size="15" font-weight="600"'),
    ]
    x: float = MARGIN
    for corpus, colour in zip(corpora, colours, strict=True):
        parts += [_box(x, 30, 10, 10, colour), _text(x + 15, 39, corpus, 'text-anchor="start"')]
        x += 30 + 6.5 * len(corpus)
    for number, tokenizer in enumerate(tokenizers):
        name = tokenizer.removeprefix("hub/").removeprefix("folder/")
        parts.append(_text(MARGIN + (number + 0.5) * group, BASE + 18, name))
    for row in rows:
        number, times = corpora.index(row["corpus"]), float(row["speed-up"])
        x = MARGIN + (tokenizers.index(row["tokenizer"]) + 0.5) * group
        x += (number - len(corpora) / 2) * bar
        top = BASE - times * unit
        parts += [_box(x + 1, top, bar - 2, times * unit, colours[number])]
        parts += [_text(x + bar / 2, top - 4, f"{times:.1f}")]
    parts += [
        f'<path d="M{MARGIN} {BASE - unit:.1f}H{right}" stroke="{INK}" stroke-dasharray="4 3"/>',
        _text(right + 6, BASE - unit + 4, "gigatoken", 'text-anchor="start"'),
    ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    file.write_text("\n".join([opening, *parts, "</svg>\n"]), encoding="utf-8")
