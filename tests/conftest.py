import gc
import math
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,  # the first example may wait for numba
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

# Without this, each QGIS, simulator and command that a test starts would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """One worker then runs the desktop tests in one QGIS, while the other takes over the rest."""
    items.sort(key=lambda item: "desktop" not in item.fixturenames)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all the modules and tests again


@pytest.fixture(scope="session")
def field_folder():
    """Public files from real vehicles. They belong to others, and are not in the repository."""
    beside = Path(__file__).parents[2] / "shared" / "field-data"
    folder = Path(os.environ.get("ROSSURFACE_FIELD_DATA", beside))
    return folder if folder.is_dir() else None


@pytest.fixture(scope="session")
def field_data(field_folder):
    return field_folder or pytest.skip("no field data: see docs/development.md")


@pytest.fixture(autouse=True, scope="session")
def recordings_out_of_the_way(tmp_path_factory):
    os.environ["ROSSURFACE_RECORDINGS"] = str(tmp_path_factory.mktemp("recordings"))


@pytest.fixture(autouse=True)
def never_thinned(monkeypatch):
    """Or a busy computer would decide what a live surface holds."""
    monkeypatch.setattr("rossurface_plugin.sources.links.event_queue._LATE_S", math.inf)


@pytest.fixture
def no_room_to_page(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "gone"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
