"""Fits the monitor to one robot, from its ordinary driving and obstacles painted into it."""
