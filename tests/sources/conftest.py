import pytest

from rossurface_plugin.settings import Settings
from rossurface_plugin.sources.links import rosbridge, rosbridge_connection, rosbridge_throttle
from rossurface_plugin.sources.readers import nmea, text_table


@pytest.fixture
def read(tmp_path):
    def read(content, **values):
        path = tmp_path / "a.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reader = nmea if nmea.recognises(path.read_bytes()) else text_table
        return reader.read(path, Settings(**values))

    return read


@pytest.fixture
def quick_decisions(monkeypatch):
    monkeypatch.setattr(rosbridge_throttle, "STEP_S", 0.25)
    monkeypatch.setattr(rosbridge_throttle, "_BEHIND_S", 0.3)
    monkeypatch.setattr(rosbridge_throttle, "_DRAIN_S", 2)
    monkeypatch.setattr(rosbridge_connection, "_PING_S", 0.06)
    monkeypatch.setattr(rosbridge, "_POLL_S", 0.06)
