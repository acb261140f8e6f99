import socket
from dataclasses import replace

import pytest
from click.testing import CliRunner

from rossurface_plugin import events
from rossurface_plugin.cli import main
from rossurface_plugin.doctor import Severity, examine
from rossurface_plugin.doctor.clocks import check_clocks
from rossurface_plugin.doctor.links import check_links
from rossurface_plugin.doctor.listening import LinkObservations
from rossurface_plugin.settings import SPECS, Settings
from rossurface_plugin.simulator import Simulator
from support import messages
from support.links import Rosbridge, free_port
from support.voyage import EPOCH, Voyage

RANGE = "sensor_msgs/Range"


def test_the_simulated_boat_is_ready():
    with Simulator(port=0, mavlink_port=0) as boat:
        flags = [f"--{SPECS[name].flag}={text}" for name, text in boat.settings.items()]
        for seconds in (3, 15):  # the longer is for a busy computer
            result = CliRunner().invoke(main, ["doctor", f"--duration={seconds}", *flags])
            if not result.exit_code:
                break
    assert result.exit_code == 0, result.output
    for words in (
        "ok       Packages",
        "Connected to ws",
        "LaserScan",
        "ATTITUDE at",
        "were placed",
    ):
        assert words in result.output


def test_a_taken_port_does_not_hide_the_other_links_fault():
    types = {"/a": "sensor_msgs/Range", "/b": "sensor_msgs/LaserScan"}
    with Rosbridge(types) as server, socket.socket(type=socket.SOCK_DGRAM) as pilot:
        pilot.bind(("127.0.0.1", 0))
        taken = f"udpin:127.0.0.1:{pilot.getsockname()[1]}"
        checks = examine(Settings(ros_url=server.url, mavlink=taken), 1.5)
    faults = {check.subject: check.text for check in checks if check.severity is Severity.FAULT}
    assert set(faults) == {"Sensor", "MAVLink"}
    assert "choose one of /a, /b" in faults["Sensor"] and "forward" in faults["MAVLink"]


def test_with_nothing_there_the_command_fails():
    ros, mavlink = f"ws://127.0.0.1:{free_port(socket.SOCK_STREAM)}", f"udp:127.0.0.1:{free_port()}"
    result = CliRunner().invoke(
        main, ["doctor", "--duration=2", "--ros", ros, "--mavlink", mavlink]
    )
    assert result.exit_code == 1
    assert "fault    rosbridge" in result.output and "No autopilot is heard" in result.output


def test_a_missing_package_is_all_that_is_said(monkeypatch):
    monkeypatch.setattr(
        "rossurface_plugin.dependencies.requirements._requirements", lambda: ["numpy>=99"]
    )
    (check,) = examine(Settings())
    assert check.severity is Severity.FAULT and 'pip install "numpy>=99"' in check.text


def checks_of(stream, **settings):
    voyage = Voyage()
    heard = LinkObservations(voyage.settings(**settings))
    stream = [events.LinkChange(EPOCH, link, True) for link in events.Link] + stream
    for event in sorted(stream, key=lambda event: event.arrival_s):
        heard.note(event)
    heard.status = voyage.run(stream, cell_m=1, **settings).status()
    return {check.subject: check for check in (*check_links(heard), *check_clocks(heard))}


@pytest.mark.parametrize(("every", "severity"), [(1, Severity.GOOD), (5, Severity.WARNING)])
def test_rates_are_measured(every, severity):
    voyage = Voyage()
    sent = [e for e in voyage.telemetry() if getattr(e, "boot_ms", 0) % (100 * every) == 0]
    checks = checks_of(sent + voyage.pings())
    assert checks["Telemetry"].severity is severity
    assert f"ATTITUDE at {10 / every:.1f} Hz" in checks["Telemetry"].text
    assert "5.0 messages a second" in checks["Sensor"].text


@pytest.mark.parametrize(
    ("time", "error_s", "jitter_s", "severity", "words"),
    [
        ("stamp", 0, 0, Severity.GOOD, "40 ms old"),
        ("stamp", 0.54, 0, Severity.WARNING, "500 ms from the future"),
        ("stamp", -3600, 0, Severity.WARNING, "3,600.0 s old"),
        ("arrival", -3600, 0, Severity.GOOD, "does not matter"),
        ("arrival", 0, 0.15, Severity.GOOD, "varies by 150 ms. The stamps correct"),
    ],
)
def test_stamps_are_judged_by_how_points_are_timed(time, error_s, jitter_s, severity, words):
    pings = Voyage().pings(lag=0.04, stamp_error=error_s)
    pings[::2] = [replace(each, arrival_s=each.arrival_s + jitter_s) for each in pings[::2]]
    check = checks_of(Voyage().telemetry() + pings, time=time)["Stamps"]
    assert check.severity is severity and words in check.text


def test_stamps_that_stand_still_cannot_correct_a_varying_delay():
    pings = [replace(each, fields=messages.beam(9, 1234.5)) for each in Voyage().pings()]
    check = checks_of(Voyage().telemetry() + pings)["Stamps"]
    assert check.severity is Severity.WARNING and "cannot time the points" in check.text


@pytest.mark.parametrize(("others", "subject"), [({}, "Sensor"), ({"/a": RANGE}, "Livox")])
def test_a_livox_in_its_own_type_gets_its_remedy_once(others, subject):
    with Rosbridge({"/livox/lidar": "livox_ros_driver2/msg/CustomMsg"} | others) as server:
        checks = examine(Settings(ros_url=server.url, pose="45,9,0"), 1)
    assert [check.subject for check in checks if "xfer_format" in check.text] == [subject]


def test_this_computers_clock_is_set_against_the_gps():
    check = checks_of([*Voyage().telemetry(), events.SystemTime(EPOCH + 5, EPOCH + 95)])["Clocks"]
    assert check.severity is Severity.WARNING and "90.0 s behind" in check.text
