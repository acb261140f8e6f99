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
EVERY_KEY = {
    "links": "ros", "ros_url": "wss://boat:9091", "mavlink": "tcp:boat:5760", "topic": "/sonar",
    "profile": "multibeam", "surfaces": "3d", "navigation": "relative", "pin": (45.5, 10.5, 30),
    "mount_deg": (1, 2, 3), "lever_frd": (4, 5, 6), "range_m": (1, 50), "spikes": "off",
    "beam_edge_deg": 2, "stabilised": "on", "min_clearance_m": 3, "frame": "ned",
    "points_per_message": 500, "pose": (45, 10, 60, 1, 2, 3), "backscatter_correction": "empirical",
    "min_confidence": 70, "sounder": "RFND/0", "columns": "lat,lon,depth", "depth_unit": "fathom",
    "table_crs": "EPSG:32633", "table_zone": "UTC", "draft_m": 0.2, "time": "stamp", "lag_ms": 40,
    "clock_offset_s": 7, "vertical": "water", "heave": "on", "water_level_m": 65,
    "waterline_m": 0.25, "tide_date": "2026-08-26", "tide_zone": "+02:00", "tide_unit": "cm",
    "sound_speed": 1447, "sonar_speed_m_s": 1480, "antenna_frd": (0, 0, -1), "geoid": 44,
    "rtk_height": "altitude", "rtk_hold_s": 9, "cell_m": 0.5, "estimator": "cube", "min_samples": 2,
    "fill_m": 6, "memory": 0, "max_tiles": 2048, "crs": "EPSG:32632", "position_sd_m": (0.1, 0.2),
    "attitude_sd_deg": (0.3, 0.4), "range_sd": (0.5, 0.6, 0.7), "beam_sd_deg": 0.8,
    "timing_sd_ms": 12, "order": "special", "object_m": 0.9, "record": False, "transport": "json",
    "max_rate_hz": 15, "system_id": 4, "pose_topics": "/fix,/imu", "run_service": "/run",
    "halt_service": "/halt",
}  # fmt: skip
EVERY_FILE = {
    "backscatter_curve": "angular-response-format-1.csv",
    "tide": "gauge.csv",
    "reference": "last-year.tif",
    "recordings": "surveys",
    "ca_file": "vehicle.pem",
}


def test_every_flag_and_every_stored_name_keeps_its_meaning():
    """The dock and the journal store a setting by its name, and a set-up by its flag."""
    files = {name: FORMAT_1.with_name(file) for name, file in EVERY_FILE.items()}
    stored = read_setup(FORMAT_1.with_name("setup-format-1-every-key.toml"))
    assert stored.keys() == EVERY_KEY.keys() | files.keys()
    assert Settings(**stored) == Settings(**EVERY_KEY, **files)


def test_a_stored_set_up_opens_whole():
    assert Settings.for_profile(**read_setup(FORMAT_1)) == replace(
        BOAT, mount_deg=(0, -90, 0), fill_m=8, memory=20, max_rate_hz=10, max_tiles=65_536
    )


@given(st.text(max_size=12).filter(str.strip))
def test_any_text_survives_saving(tmp_path, topic):
    settings = Settings(topic=topic, pose="45.5,9,100", reference=tmp_path / 'é "x".tif')
    (tmp_path / "a.toml").write_bytes(setup_text(settings).encode())
    assert Settings.for_profile(**read_setup(tmp_path / "a.toml")) == settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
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
        (b"format = 3\ncell = 1", "update ROS Surface"),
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


def test_flags_override_the_file_and_another_profile_empties_the_mount():
    settings = settings_from({"setup": FORMAT_1, "cell_m": "2", "profile": "aerial-lidar"})
    assert (settings.cell_m, settings.mount_deg) == (2, None)
    assert (settings.lever_frd, settings.fill_cells) == ((0.4, 0, 0.6), 4)
    assert settings_from({"setup": FORMAT_1, "profile": None}).fill_cells == 16


def test_a_set_up_of_format_2_keeps_a_typed_window_and_leaves_the_rest_automatic():
    stored = Settings(**read_setup(FORMAT_1.with_name("setup-format-2.toml")))
    typed = {"profile": "sea-bed", "lever_frd": (0.4, 0, 0.6), "range_m": (0.5, 100)}
    assert stored == Settings(**typed)
