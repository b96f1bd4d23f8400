"""The black box: the last inputs in memory, and each incident as a bag. It needs no ROS."""
