"""The steps are in support/topic_scripts.py."""


def test_the_topic_list_gives_a_livox_its_remedy(desktop):
    assert desktop("topic_scripts:livox") == []
