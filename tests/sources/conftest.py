import pytest

from rossurface_plugin.settings import Settings
from rossurface_plugin.sources.readers import nmea, text_table


@pytest.fixture
def read(tmp_path):
    def read(content, **values):
        path = tmp_path / "a.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reader = nmea if nmea.recognises(path.read_bytes()) else text_table
        return reader.read(path, Settings(**values))

    return read
