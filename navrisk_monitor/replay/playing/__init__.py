"""Plays a bag to the monitor."""
