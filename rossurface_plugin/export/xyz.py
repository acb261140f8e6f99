"""Points as XYZ text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..kernel import Floats
from .clouds import INTEGER_COLUMNS, Write
from .projection import Projection
from .tags import as_comments


@contextmanager
def open_xyz(
    path: Path, columns: Sequence[str], projection: Projection, tags: Mapping[str, str]
) -> Iterator[Write]:
    decimals = [0 if name in INTEGER_COLUMNS else 6 if name == "time" else 3 for name in columns]
    line = " ".join(f"%.{each}f" for each in [*[projection.decimals] * 2, 3, *decimals]) + "\n"
    with path.open("w", encoding="ascii", newline="\n") as text:

        def write(rows: Floats) -> None:
            text.write(line * len(rows) % tuple(rows.ravel().tolist()))

        text.writelines(f"# {note}\n" for note in as_comments(tags))
        text.write(" ".join([*"xyz", *columns]) + "\n")
        yield write
