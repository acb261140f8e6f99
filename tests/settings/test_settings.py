from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin.errors import SettingError
from rossurface_plugin.settings import SPECS, Settings
from rossurface_plugin.settings.addresses import NetworkAddress, SerialAddress, mavlink_address
from rossurface_plugin.settings.kinds import Number
from rossurface_plugin.settings.schema import scoped_specs
from rossurface_plugin.settings.spec import setting
from tools.settings_page import page


def test_a_profile_leaves_the_rest_automatic_and_flags_override_it():
    settings = Settings.for_profile("sea-bed")
    assert (settings.mount_deg, settings.range_m, settings.cell_m) == (None, None, None)
    assert Settings.for_profile("sea-bed", mount_deg=" 1, −2.5 ,3").mount_deg == (1, -2.5, 3)


def test_a_script_may_give_true_for_on():
    settings = Settings(heave=True, spikes=False, stabilised=True, record=False)
    assert settings == Settings(heave="on", spikes="off", stabilised="on", record="off")


def test_no_two_settings_of_the_survey_share_a_flag_or_a_label():
    for names in zip(*((spec.flag, spec.label) for spec in SPECS.values()), strict=True):
        assert len(set(names)) == len(SPECS)


def test_settings_survive_their_own_text():
    settings = Settings(pose="45.1234567,-10.7654321,65", memory="Unlimited", max_rate_hz="off")
    assert settings.pose == (45.1234567, -10.7654321, 65, 0, 0, 0)
    assert (settings.memory, settings.max_rate_hz) == (0, 0)
    assert Settings(**settings.as_text()) == settings


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("cell_m", "0", "from 0.02 to 100"),
        ("cell_m", "nan", "from 0.02 to 100"),
        ("cell_m", "0,5", "decimal point"),
        ("lag_ms", "2001", "from -2000 to 2000"),
        ("memory", "2.5", "whole number"),
        ("mount_deg", "0,-90", "roll,pitch,yaw"),
        ("lever_frd", "0,5,0,0,1,2", "forward,right,down"),
        ("range_m", "50,5", "farther than it starts"),
        ("pose", "95,10,0", "latitude"),
        ("pose", "45,10,0,1", "altitude[,roll"),
        ("profile", "boat", "aerial-lidar, sea-bed, sector-sonar or multibeam"),
        ("ros_url", "http://boat:9090", "ws://HOST:9090"),
        ("ros_url", "ws://boat:99999", "port"),
        ("ros_url", "ws://a..b:9090", "host"),
        ("mavlink", "udpin:127.0.0.1:0", "port"),
        ("mavlink", "/usr/bin/flight.tlog", "serial:DEVICE:BAUD"),
        ("crs", "EPSG:4326", "projected"),
        ("crs", "EPSG:2263", "metres"),
        ("crs", "nonsense", "PROJ knows"),
    ],
)
def test_a_bad_value_is_refused_with_its_flag_and_the_cause(name, text, cause):
    with pytest.raises(SettingError) as refusal:
        Settings.for_profile(**{name: text})
    assert f"--{SPECS[name].flag}" in str(refusal.value)
    assert cause in str(refusal.value)


@given(st.sampled_from(sorted(SPECS)), st.text(max_size=20) | st.text("0123456789,.-e: wsudp/[]"))
def test_any_text_is_read_stably_or_refused(name, text):
    try:
        settings = Settings(**{name: text})
    except SettingError as error:
        assert f"--{SPECS[name].flag}" in str(error)
    else:
        assert Settings(**settings.as_text()).as_text() == settings.as_text()


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("udp:0.0.0.0:14550", NetworkAddress("udpin", "0.0.0.0", 14550)),
        ("UDPOUT:boat.local:14550", NetworkAddress("udpout", "boat.local", 14550)),
        ("tcp://[::1]:5760", NetworkAddress("tcp", "::1", 5760)),
        ("serial:/dev/ttyUSB0:115200", SerialAddress("/dev/ttyUSB0", 115200)),
        ("/dev/ttyACM0,921600", SerialAddress("/dev/ttyACM0", 921600)),
        ("COM14", SerialAddress("COM14", 57600)),
    ],
)
def test_mavlink_addresses_as_people_type_them(text, address):
    assert mavlink_address(text) == address


def test_the_reference_page_is_current():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == page(), "make docs"


def test_a_new_setting_must_say_what_its_change_does():
    @dataclass(frozen=True, kw_only=True)
    class More(Settings):
        gain: float = setting(1.0, "gain", "Gain", "Sensor", Number(0, 9), "Help.")

    with pytest.raises(TypeError, match="Scope for gain"):
        scoped_specs(More)
