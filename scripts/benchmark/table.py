"""A Markdown table that is printed a row at a time, since a row can take minutes."""

# The later rows are not known yet, so columns whose cells vary get room in advance.
ROOM = {"tokenizer": 24, "corpus": 17, "tool": 13, "run": 14, "input": 22, "job": 14, "pattern": 14}


class Table:
    def __init__(self, title: str) -> None:
        self.title = title
        self.widths: dict[str, int] = {}

    def print(self, row: dict[str, str]) -> None:
        if not self.widths:
            self.widths = {key: max(len(key), len(row[key]), ROOM.get(key, 7)) for key in row}
            print(f"\n{self.title}\n")
            self._line({key: key for key in row})
            self._line({key: "-" * width for key, width in self.widths.items()})
        self._line(row)

    def _line(self, row: dict[str, str]) -> None:
        cells = (row[key].ljust(width) for key, width in self.widths.items())
        print(f"| {' | '.join(cells)} |", flush=True)
