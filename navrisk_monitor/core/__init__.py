"""Samples in, verdict out. Nothing here knows ROS or reads a clock."""
