"""Ready-made surveys, for a menu."""

from .scenario import Scenario

_AMONG_THE_OBJECTS = (235.0, 225.0, 440.0, 470.0)

PRESETS = {
    "Boat with a multibeam, in a bay": Scenario(),
    "Boat with a multibeam, over wrecks and rocks": Scenario(
        scene="garda-complex", area=_AMONG_THE_OBJECTS
    ),
    "Boat with a multibeam and backscatter, over wrecks": Scenario(
        scene="garda", sensor="detections"
    ),
    "Boat with an imaging sonar, in waves": Scenario(
        scene="garda", sensor="imaging", area=_AMONG_THE_OBJECTS, waves_m=0.5
    ),
    "Boat with a sector sonar": Scenario(
        scene="garda", sensor="sector", area=_AMONG_THE_OBJECTS, cruise_m_s=1.2
    ),
    "Boat with an echo sounder": Scenario(sensor="echo-sounder"),
    "Boat with an echo sounder, and no ROS": Scenario(no_ros=True),
    "Boat that waits for your mission": Scenario(scene="garda-complex", mission="none"),
    "Copter with a lidar, over hills": Scenario(scene="terrain"),
    "ROV with a multibeam": Scenario(vehicle="rov", area=(-32.0, -10.0, 4.0, 22.0)),
    "ROV in a cave, without GPS": Scenario(scene="cave", no_gps=True),
}
