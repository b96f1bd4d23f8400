# The monitor beside Nav2, slowing it as the risk rises. See docs/acting.md.
# The robot's size comes from Nav2's local costmap.
/**:
  ros__parameters:
    speed_limit_topic: speed_limit
    # Set this to the controller's top speed in m/s if your speed zones are in m/s.
    max_speed: 0.0
    # With twist_mux.yaml, this also stops the robot:
    # upstream_cmd_vel_topic: cmd_vel_stack
