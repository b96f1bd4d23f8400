"""Judges the robots from their bags: what happened, where, how often, and whether it got worse."""
