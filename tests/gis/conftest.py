from functools import partial

import pytest

from support.shared_desktop import SharedDesktop


@pytest.fixture(scope="session")
def shared_desktop():
    shared = SharedDesktop()
    yield shared
    shared.quit()


@pytest.fixture
def desktop(shared_desktop, tmp_path):
    """Runs `module:generator` of tests/support in QGIS, and returns what the plugin stored."""
    yield partial(shared_desktop.run, tmp_path)
    shared_desktop.end_test()
