"""The dock's questions about its inputs, in the real QGIS desktop. The steps are in support/."""


def test_tables_are_confirmed_changed_and_remembered(desktop):
    desktop("table_scripts:tables")


def test_a_sound_speed_a_unit_and_a_datum_shift_are_asked_for(desktop):
    desktop("question_scripts:questions")
