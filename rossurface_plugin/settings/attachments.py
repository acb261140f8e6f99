"""Settings that name a file, such as a tide, and that carry the file's content with them."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, Self, TypeVar

from ..errors import InputError
from .kinds import File, Number
from .spec import Declared

_LARGE_BYTES = 2**20
_Settings = TypeVar("_Settings", bound=Declared)


class Attachment(str):
    """A path and the file's content when it was named. Equality compares name and content."""

    digest = ""  # of the content; empty if there is none
    problem = ""  # why there is no content
    _data = b""

    @classmethod
    def load(cls, path: Path | str, most_bytes: int) -> Self:
        """Never raises, because only the user of the data knows whether it is needed."""
        attachment, file = cls(path), Path(path)
        try:
            stat = file.stat()
            if not file.is_file():
                attachment.problem = f"{path} is a folder or a device, not a file."
            elif stat.st_size > most_bytes:
                attachment.problem = f"{path} is over {most_bytes // 2**20} MB. Use a smaller file."
            else:
                read = _read_once if stat.st_size > _LARGE_BYTES else _read
                version = stat.st_size, stat.st_mtime_ns
                attachment._data, attachment.digest = read(file.absolute(), version)
        except (OSError, ValueError) as error:
            attachment.problem = f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}."
        return attachment

    @property
    def name(self) -> str:
        return PurePath(self).name

    @property
    def data(self) -> bytes:
        if self.problem:
            raise InputError(self.problem)
        return self._data

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Attachment):
            return (self.name, self.digest) == (other.name, other.digest)
        return str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.name, self.digest))


@dataclass(frozen=True)
class Attached(File):
    """The kind of setting that holds an Attachment. With `number`, it also takes a number."""

    number: Number | None = None
    most_bytes: int = 16 * 2**20

    def read(self, value: Any) -> Any:
        if isinstance(value, Attachment):
            return value
        text = str(value).strip()
        if self.number and self.is_number(text):
            return self.number.read(text)
        return Attachment.load(text, self.most_bytes)

    def show(self, value: Any) -> str:
        return value if isinstance(value, str) else f"{value:.12g}"

    def is_number(self, text: str) -> bool:
        return bool(self.number) and not text.strip("0123456789+-−., ")

    def describe(self) -> str:
        return super().describe() + (f", or {self.number.describe()}" if self.number else "")


def attachments_of(settings: Declared) -> dict[str, Attachment]:
    """Returns the attachments by the names of their settings."""
    return {name: each for name, each in vars(settings).items() if isinstance(each, Attachment)}


def keeping_lost_files(settings: _Settings, before: _Settings) -> _Settings:
    """Keeps the content of a file that has vanished, for example with its memory stick."""
    now = attachments_of(settings)
    kept = {
        name: file
        for name, file in attachments_of(before).items()
        if name in now and now[name].problem and str(now[name]) == str(file)
    }
    return replace(settings, **kept) if kept else settings


def _read(path: Path, _version: tuple[int, int]) -> tuple[bytes, str]:
    data = path.read_bytes()
    return data, hashlib.sha256(data).hexdigest()[:16]


_read_once = lru_cache(maxsize=2)(_read)  # the dock reads its fields at every edit
