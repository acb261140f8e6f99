"""The dock's topic list."""

from pathlib import Path

from support.desktop import finish, press, says
from support.links import Rosbridge
from tools.driver import plugin


def livox(folder):
    form = plugin().dock.form
    types = {"/livox/lidar": "livox_ros_driver2/msg/CustomMsg", "/scan": "sensor_msgs/LaserScan"}
    with Rosbridge(types) as server:
        form.fill({"ros_url": server.url})
        yield from press(form.topic.refresh_button)
        yield from says("xfer_format set to 0")
    assert form.value("topic") == "/scan"
    finish(Path(folder))
