"""Verdicts as a speed limit and a stop signal. Like core/, it knows nothing of ROS."""
