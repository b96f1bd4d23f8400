"""Collisions made from healthy driving, by painting obstacles into its scans."""
