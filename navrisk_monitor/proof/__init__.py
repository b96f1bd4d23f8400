"""Proofs that a network's decision holds over a box of inputs."""
