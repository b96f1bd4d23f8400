"""Walks the three bag containers in the order in which they were written.

rosbags decodes the messages. Its own container readers need the index at a file's end, which a
power loss takes, and they sort by time, which shuffles the two runs around a simulator reset.
"""
