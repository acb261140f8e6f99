"""Build the zip that QGIS installs: `make zip`. It needs the standard library alone."""

import argparse
import configparser
import io
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLUGIN = "rossurface"
ADDRESSES = ("email", "repository", "tracker", "homepage")  # the QGIS repository wants them all

_FILES = ("__init__.py", "LICENSE", "README.md", "pyproject.toml", "i18n/*.qm")
_FOLDERS = ("rossurface_plugin", "ui", "docs")
_MOST_BYTES = 25 * 10**6


def build(folder: Path, addresses: Mapping[str, str]) -> Path:
    """Builds the zip reproducibly: the same sources give the same bytes."""
    metadata = _metadata()
    metadata["general"].update(addresses)
    metadata.write(text := io.StringIO(), space_around_delimiters=False)
    contents = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in _shipped()}
    contents["metadata.txt"] = text.getvalue().encode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{PLUGIN}-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in sorted(contents.items()):
            entry = zipfile.ZipInfo(f"{PLUGIN}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def _metadata() -> configparser.ConfigParser:
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.optionxform = str  # type: ignore[assignment, method-assign]
    metadata.read(ROOT / "metadata.txt", "utf-8")
    return metadata


def _shipped() -> list[Path]:
    patterns = (*_FILES, *(f"{folder}/**/*" for folder in _FOLDERS))
    return [
        path
        for pattern in patterns
        for path in ROOT.glob(pattern)
        if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(".")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ADDRESSES:
        parser.add_argument(f"--{name}")
    given = {name: text for name, text in vars(parser.parse_args()).items() if text}
    # QGIS reads the file with interpolation, where a lone % is an error.
    path = build(ROOT / "dist", {name: text.replace("%", "%%") for name, text in given.items()})
    size = path.stat().st_size
    if size > _MOST_BYTES:
        sys.exit(f"{path} is over the QGIS repository's limit of {_MOST_BYTES / 1e6:g} MB.")
    print(f"{path.relative_to(ROOT)}: {size / 1e6:.1f} MB, for Plugins > Install from ZIP.")
    stated = {*given, *_metadata()["general"]}
    if missing := [f"{name.upper()}=..." for name in ADDRESSES if name not in stated]:
        print(f"The QGIS plugin repository will also want: make zip {' '.join(missing)}")


if __name__ == "__main__":
    main()
