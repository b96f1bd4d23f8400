"""The ROS 2 node: subscriptions, parameters and publishers around the adapter."""
