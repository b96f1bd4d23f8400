"""Reads a bag's files with rosbags, and repairs a copy of those that it refuses.

Messages come in the order in which they were written. rosbags' `messages()` is of no use for that:
it sorts by time, which shuffles the two runs around a simulator reset.
"""
