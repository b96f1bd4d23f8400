"""Scores a model beside the tuned geometric rules, on fixed suites."""
