"""Opens a LAS or LAZ file, and checks that it holds what its header says."""

import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import InputError, RosSurfaceError
from .laz_chunks import are_chunks_sound

_MOST_RECORDS = 10_000


@contextmanager
def opened(path: Path, layers: Collection[str] = (), is_parallel: bool = False) -> Iterator[Any]:
    """Where a LAZ has layers, only x, y and these are decompressed. They have laspy's names."""
    import laspy  # slow to import, and every log and table is first offered to this reader

    try:
        _check_record_counts(path)
        backend = laspy.LazBackend.LazrsParallel if is_parallel else laspy.LazBackend.Lazrs
        selection = laspy.DecompressionSelection.base()
        for name in layers:
            selection |= laspy.DecompressionSelection[name]
        with laspy.open(path, laz_backend=backend, decompression_selection=selection) as reader:
            yield reader
    except RosSurfaceError:
        raise
    except Exception:  # the libraries raise many kinds of error on a damaged file
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is cut short or damaged. Copy it or export it again.")


def _check_record_counts(path: Path) -> None:
    """laspy would try for hours to read as many header records as a damaged count says."""
    with path.open("rb") as stream:
        head = stream.read(247)
    (records,) = struct.unpack_from("<I", head, 100)
    if head[25] >= 4:  # LAS 1.4 also has extended records
        records += struct.unpack_from("<I", head, 243)[0]
    if records > _MOST_RECORDS:
        raise _damaged(path)


def check_whole(header: Any, path: Path) -> None:
    """laspy would read a cut LAS in silence."""
    if header.are_points_compressed:
        with path.open("rb") as stream:
            is_whole = are_chunks_sound(stream, header)
    else:
        end = header.offset_to_point_data + header.point_count * header.point_format.size
        is_whole = end <= path.stat().st_size
    if not is_whole:
        raise _damaged(path)


def can_be_read_in_parallel(header: Any, path: Path, points_at_once: int) -> bool:
    """The parallel decompressor trusts the index, and a damaged one would abort the process."""
    import lazrs

    if not (header.are_points_compressed and header.point_count > points_at_once):
        return False
    with path.open("rb") as stream:
        stream.seek(header.offset_to_point_data)
        layout = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
        index = lazrs.read_chunk_table(stream, layout)
    points, sizes = [count for count, _ in index], [size for _, size in index]
    is_whole = sum(points) >= header.point_count and sum(sizes) <= path.stat().st_size
    return is_whole and min(sizes) > 0 and max(points) <= points_at_once
