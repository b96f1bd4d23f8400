"""Bags in; timelines, scores and a report out."""
