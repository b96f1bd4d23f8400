"""Forecasts a robot's navigation failures from its range sensors and odometry."""
