import io
import random
import struct

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin import events
from rossurface_plugin.sources import telemetry, tlog_records
from rossurface_plugin.sources.readers.tlog import read_tlog

EPOCH_US = 1_750_000_000_000_000


def packets(count, seed):
    """Both versions, some signed, and some with zeros at the end that MAVLink 2 leaves out."""
    chance, link = random.Random(seed), mavlink.MAVLink(None, 7, 1)
    link.signing.secret_key = bytes(32)
    found = [link.heartbeat_encode(11, 3, 0, 0, 4).pack(link)]
    for at in range(count):
        speeds = [chance.choice([0, chance.randint(-90, 90)]) for _ in range(3)]
        place = 450_000_000 + at, -90_000_000 - at, -1234, 56
        message = chance.choice(
            [
                link.attitude_encode(at, 0.1, -0.2, 3.0, *(each / 100 for each in speeds)),
                link.global_position_int_encode(at, *place, *speeds, 0),
                link.local_position_ned_encode(at, 1.5, -2.5, 3.5, *speeds),
                link.system_time_encode(EPOCH_US + at, at),
                link.vfr_hud_encode(1, 2, 3, 4, 5, 6),
            ]
        )
        is_old = chance.random() < 0.3
        link.signing.sign_outgoing = not is_old and chance.random() < 0.3
        found.append(message.pack(link, force_mavlink1=is_old))
    return found


def as_log(found):
    return b"".join(struct.pack(">Q", EPOCH_US + 1000 * at) + each for at, each in enumerate(found))


def test_a_log_gives_the_events_that_pymavlink_gives_a_live_link(tmp_path):
    (path := tmp_path / "a.tlog").write_bytes(as_log(found := packets(400, seed=1)))
    live = [
        telemetry.to_event(mavlink.MAVLink(None).decode(bytearray(each)), time_us / 1e6)
        for each, time_us in zip(found, range(EPOCH_US, EPOCH_US + 401_000, 1000), strict=True)
    ]
    skipped, *read = read_tlog(path)
    assert (skipped.count, read) == (0, [each for each in live if each])
    position = next(each for each in read if isinstance(each, events.Position))
    assert position.place.latitude == pytest.approx(45, abs=1e-4)
    assert position.place.longitude == pytest.approx(-9, abs=1e-4)
    assert (position.place.altitude_m, position.over_home_m) == (-1.234, 0.056)


@pytest.mark.parametrize("seed", range(20))
def test_damage_costs_only_its_own_packets_and_lets_no_wrong_one_pass(seed, monkeypatch):
    chance, found = random.Random(seed), packets(200, seed)
    monkeypatch.setattr(tlog_records, "_PIECE_BYTES", chance.randint(1, 3000))
    data = bytearray(as_log(found)[: -chance.randint(1, 20)])
    for _ in range(5):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    parser, read = mavlink.MAVLink(None), 0
    for piece, records in tlog_records.pieces(io.BytesIO(data)):
        for each in records[records["message_id"] != tlog_records.DAMAGE]:
            message = parser.decode(bytearray(piece[each["start"] : each["end"]]))
            assert (message.get_msgId(), each["system"]) == (each["message_id"], 7)
            read += 1
    useful = sum(parser.decode(bytearray(each)).get_type() != "VFR_HUD" for each in found)
    assert useful - 6 <= read <= useful


def test_a_recordings_motions_are_those_of_pymavlink_unless_damaged_or_of_another_sender():
    chance, motions = random.Random(2), 0
    for packet in packets(200, seed=2):
        event = telemetry.to_event(mavlink.MAVLink(None).decode(bytearray(packet)), 5.0)
        is_motion = isinstance(event, events.MOTIONS)
        motions += is_motion
        assert tlog_records.motion_of(packet, 5.0, (7, 1)) == (event if is_motion else None)
        assert tlog_records.motion_of(packet, 5.0, (7, 2)) is None
        damaged = bytearray(packet)
        damaged[chance.randrange(1, 12)] ^= 1 << chance.randrange(8)
        assert tlog_records.motion_of(bytes(damaged), 5.0, (7, 1)) is None
    assert motions > 100


@pytest.mark.parametrize("piece_bytes", [1, 700, 2**18])
def test_a_wrong_time_costs_its_own_packet_wherever_a_piece_ends(
    tmp_path, monkeypatch, piece_bytes
):
    monkeypatch.setattr(tlog_records, "_PIECE_BYTES", piece_bytes)
    link, wrong = mavlink.MAVLink(None, 7, 1), {5, 17, 29, 60}
    found = [link.heartbeat_encode(11, 3, 0, 0, 4)]
    found += [link.attitude_encode(at, 0, 0, 0, 0, 0, 0) for at in range(1, 61)]
    times_us = [EPOCH_US + 1000 * at + 10**9 * (at in wrong) for at in range(61)]
    stamped = (
        struct.pack(">Q", us) + each.pack(link) for us, each in zip(times_us, found, strict=True)
    )
    (path := tmp_path / "a.tlog").write_bytes(b"".join(stamped))
    skipped, _, *read = log = read_tlog(path)
    assert [each.boot_ms for each in read] == [at for at in range(1, 61) if at not in wrong]
    assert skipped.count == len(wrong)
    assert log.span_s == (EPOCH_US / 1e6, times_us[59] / 1e6)
