"""The footprint, the sectors around the robot, and rollouts."""
