"""ROS messages to samples, for rclpy and rosbags alike."""
