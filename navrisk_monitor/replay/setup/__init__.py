"""Finds a bag's topics, mountings and robot size."""
