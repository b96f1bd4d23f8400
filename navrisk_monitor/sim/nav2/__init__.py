"""A stack that behaves as Nav2 does, and fails as it can."""
