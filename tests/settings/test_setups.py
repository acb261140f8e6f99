from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.cli.options import settings_from
from rossurface_plugin.errors import RosSurfaceError
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.setups import read_setup, setup_text

FORMAT_1 = Path(__file__).parents[1] / "data" / "setup-format-1.toml"
BOAT = Settings.for_profile(
    "sector-sonar", topic="/sonar/sector", lever_frd="0.4,0,0.6", vertical="water", cell_m=0.5
)


def test_a_stored_set_up_opens_whole():
    assert Settings.for_profile(**read_setup(FORMAT_1)) == replace(BOAT, max_tiles=65_536)


@given(st.text(max_size=12).filter(str.strip))
def test_any_text_survives_saving(tmp_path, topic):
    settings = Settings(topic=topic, pose="45.5,9,100", reference=tmp_path / 'é "x".tif')
    (tmp_path / "a.toml").write_bytes(setup_text(settings).encode())
    assert Settings.for_profile(**read_setup(tmp_path / "a.toml")) == settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_people_type_and_save_it(tmp_path, encoding):
    text = "Profile = 'Sea-Bed'\r\nlever = [1, 0, 0.5]  # più\r\nspikes = false\r\nmax_rate = 4\r\n"
    (tmp_path / "a.toml").write_bytes(f"{text}reference = 'dem.tif'".encode(encoding))
    assert Settings.for_profile(**read_setup(tmp_path / "a.toml")) == Settings.for_profile(
        "sea-bed", lever_frd="1,0,0.5", spikes="off", max_rate_hz=4, reference=tmp_path / "dem.tif"
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no settings"),
        (b"cel = 1", "did you mean cell?"),
        (b"cell = 0,5", "line 1"),
        (b"cell = '0,5'", "decimal point"),
        (b"cell = true", "must be a number"),
        (b"[cell]\nx = 1", "must be text"),
        (b"max-rate = 1\nmax_rate = 2", "twice"),
        (b"format = 2\ncell = 1", "update ROS Surface"),
        (b"topic = '\xe9'", "UTF-8"),
        (b"#" * 70_000, "over 64 kB"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    (tmp_path / "a.toml").write_bytes(data)
    with pytest.raises(RosSurfaceError, match=r"a\.toml") as refusal:
        read_setup(tmp_path / "a.toml")
    assert cause in str(refusal.value)


@given(st.binary(max_size=30) | st.text("cel=[]'\"0.,\n{}format").map(str.encode))
def test_any_file_is_read_or_refused(tmp_path, data):
    (tmp_path / "a.toml").write_bytes(data)
    try:
        assert read_setup(tmp_path / "a.toml")
    except RosSurfaceError as error:
        assert "a.toml" in str(error)


def test_flags_override_the_file_and_another_profile_brings_its_values():
    settings = settings_from({"setup": FORMAT_1, "cell_m": "2", "profile": "aerial-lidar"})
    assert (settings.cell_m, settings.mount_deg) == (2, (180, 0, 0))
    assert (settings.lever_frd, settings.fill_cells) == ((0.4, 0, 0.6), 4)
    assert settings_from({"setup": FORMAT_1, "profile": None}).fill_cells == 16
