"""The `navrisk` command: one verb a file."""
