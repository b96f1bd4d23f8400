"""Seeded 2D episodes with ground truth."""
