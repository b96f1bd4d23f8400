# TurtleBot4, Standard and Lite. Its lidar is turned by 90 degrees, which tf_static tells.
# Give the launch file the robot's namespace, if it has one.
/**:
  ros__parameters:
    scan_topics: [scan]
    robot_radius: 0.175
