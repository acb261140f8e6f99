"""With no flags, every ping is recorded. Only a link that falls behind is cut back."""

import re
from collections import deque

import numpy as np
import pytest

from rossurface_plugin.doctor import Severity, examine
from rossurface_plugin.events import SensorMessage
from rossurface_plugin.sources.links import rosbridge_throttle
from rossurface_plugin.sources.links.event_queue import EventQueue
from rossurface_plugin.sources.links.rosbridge import RosbridgeLink
from rossurface_plugin.sources.links.rosbridge_throttle import Pong, Throttle
from support.links import take_until
from support.sonar_server import PING_KBIT, Sonar, recorded, surveying


@pytest.mark.parametrize(("rate_hz", "burst"), [(30, 1), (40, 4)], ids=["30 Hz", "bursts of 4"])
def test_a_sonar_is_recorded_whole(tmp_path, rate_hz, burst):
    with Sonar(rate_hz, 40, burst=burst) as sonar, surveying(sonar.settings(), tmp_path) as until:
        status = until(lambda status: status.messages == 40)
    assert recorded(tmp_path) == 40
    assert not {"cut back", "link loss", "max rate"} & set(status.active_warnings)


def test_a_typed_max_rate_has_a_queue_of_one_and_says_what_it_costs(tmp_path, monkeypatch):
    monkeypatch.setattr(rosbridge_throttle, "_RATE_STAMPS", 80)
    with Sonar(200) as sonar, surveying(sonar.settings(max_rate_hz=20), tmp_path) as until:
        status = until(lambda status: status.messages > 20 and "max rate" in status.active_warnings)
    assert "only 20 of its messages a second" in status.active_warnings["max rate"]
    assert recorded(tmp_path) < sonar.sent / 4


@pytest.mark.parametrize("ros1", [False, True], ids=["ROS 2", "ROS 1"])
def test_a_narrow_link_is_cut_back_and_recovers(tmp_path, quick_decisions, ros1):
    with (
        Sonar(100, ros1=ros1, bandwidth_kbit_s=50 * PING_KBIT) as sonar,
        surveying(sonar.settings(), tmp_path) as until,
    ):
        warning = until(lambda status: "cut back" in status.active_warnings).active_warnings[
            "cut back"
        ]
        assert 35 < int(re.search(r"About (\d+)% of its 100 messages", warning)[1]) < 75
        until(lambda status: "so far" in status.active_warnings["cut back"])
        sonar.server.bandwidth_kbit_s = 10**5
        messages_then = until(lambda status: "link loss" in status.active_warnings).messages
        status = until(lambda status: status.messages > messages_then + 50)
        sonar.halt()
        until(lambda status: not status.rates.messages or status.messages == sonar.sent)
    said = int(re.search(r"About (\d+) messages were lost", status.active_warnings["link loss"])[1])
    assert said == pytest.approx(sonar.sent - recorded(tmp_path), abs=10)
    assert said > 30 and "cut back" not in status.active_warnings


def test_a_message_arrives_with_its_first_byte():
    event_queue = EventQueue()
    with (
        Sonar(1, bandwidth_kbit_s=1.25 * PING_KBIT) as sonar,
        RosbridgeLink(sonar.settings(), event_queue),
    ):
        ping = take_until(event_queue, lambda event: isinstance(event, SensorMessage))[-1]
        assert event_queue.now() - ping.arrival_s > 0.4  # the rest of it takes about 0.7 s


@pytest.mark.parametrize(
    ("link", "values", "severity", "words"),
    [
        ({"burst": 4}, {}, Severity.GOOD, ""),
        ({}, {"max_rate_hz": 10}, Severity.WARNING, "Rate limit is 10 Hz, so 8"),
        ({"bandwidth_kbit_s": 20 * PING_KBIT}, {}, Severity.WARNING, "are being lost"),
    ],
    ids=["bursts", "max rate", "narrow link"],
)
def test_the_doctor_gives_the_true_rate(quick_decisions, link, values, severity, words):
    with Sonar(60, **link) as sonar:
        checks = examine(sonar.settings(**values), 2)
    (check,) = (each for each in checks if each.subject == "Sensor")
    assert float(re.search(r": ([\d.]+) messages a second", check.text)[1]) == pytest.approx(
        60, 0.1
    )
    assert check.severity is severity and words in check.text


def modelled(capacity_at, rate_hz=30, seconds=120, stamp_of=lambda time_s: 1000.1 + time_s):
    """A link with no limit to its backlog, on a simulated clock. Returns the throttle, and each
    delivered message's time of sending and delay."""
    throttle, link, delivered = Throttle(), deque(), []
    throttle.add_pong(Pong(0.0, 0.0, 0))
    credit, newest_s, sent_s, made = 0.0, None, -9.0, 0
    for tick in range(seconds * 200):
        now_s = tick / 200
        if now_s >= made / rate_hz:
            newest_s, made = made / rate_hz, made + 1
        if newest_s is not None and now_s - sent_s >= 0.95 / (throttle.limit_hz or 1e9):
            link.append((True, newest_s))
            newest_s, sent_s = None, now_s
        if tick % 50 == 0:
            link.append((False, now_s))
        credit = credit + capacity_at(now_s) / 200 if link else 0
        while link and capacity_at(now_s) and credit >= link[0][0]:
            is_message, time_s = link.popleft()
            credit -= is_message
            if is_message:
                throttle.add_message(stamp_of(time_s), now_s)
                delivered.append((time_s, now_s - time_s))
            else:
                throttle.add_pong(Pong(now_s - time_s, now_s - time_s, 10**5))
        if throttle.needs_reconnect:
            link.clear()
            throttle.reconnected()
    return throttle, *np.array(delivered).T


@pytest.mark.parametrize("rate_hz", [5, 30])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.6, 0.9])
def test_a_narrow_link_is_kept_full_with_a_short_delay(rate_hz, share):
    throttle, times_s, delays_s = modelled(lambda _: share * rate_hz, rate_hz)
    assert len(times_s) > 0.8 * share * rate_hz * 120
    assert delays_s.max() < 10  # or the points could not be timed
    assert np.median(delays_s[times_s > 30]) < 0.4 + 1 / (share * rate_hz)
    assert throttle.lost == pytest.approx(times_s[-1] * rate_hz - len(times_s), rel=0.03)


def test_every_message_comes_again_once_the_link_has_recovered():
    throttle, times_s, _ = modelled(lambda now_s: 6 if 10 < now_s < 40 else 100)
    assert throttle.was_cut_back and throttle.limit_hz is None
    assert np.count_nonzero(times_s >= 65) == 55 * 30


@pytest.mark.parametrize(
    ("capacity_at", "stamp_of"),
    [
        (lambda now_s: 0 if 10 < now_s % 30 < 16 else 60, lambda time_s: 1000.1 + time_s),
        (lambda _: 100, lambda time_s: 1000.1 + time_s / 2),
        (lambda _: 100, lambda time_s: 1000.1 + time_s - 5 * (time_s > 20)),
    ],
    ids=["a link that freezes", "a slow clock", "a clock that is set back"],
)
def test_other_delays_cut_nothing(capacity_at, stamp_of):
    throttle, times_s, _ = modelled(capacity_at, stamp_of=stamp_of)
    assert not throttle.was_cut_back and len(times_s) >= 120 * 30 - 1


def test_messages_with_no_stamps_are_cut_back_too():
    throttle, times_s, delays_s = modelled(lambda _: 10, stamp_of=lambda _: 0.0)
    assert np.median(delays_s[times_s > 30]) < 0.5
    assert "messages a second arrive, and the rest are lost" in throttle.notices(0, "/a")[0].text
