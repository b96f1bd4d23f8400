"""From samples to a scene: the sensors, the odometry and the robot's intent."""
