"""Planning a survey and checking it: areas, survey lines, missions, coverage and gaps.

Nothing is imported here, so that the command's flags load without shapely or PROJ.
"""
