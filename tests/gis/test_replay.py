"""The steps are in support/replay_scripts.py."""


def test_a_crash_a_correction_a_rejection_and_a_second_day(desktop):
    assert desktop("replay_scripts:day") == []
