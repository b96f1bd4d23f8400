# The monitor beside Nav2, slowing it through its speed limit. See docs/acting.md.
# The robot's size comes from Nav2's local costmap.
/**:
  ros__parameters:
    speed_limit_topic: speed_limit
    # Set this to the controller's top speed in m/s.
    max_speed: 0.0
    # These guard every command, once the base listens to the second topic:
    # upstream_cmd_vel_topic: cmd_vel
    # guarded_cmd_vel_topic: cmd_vel_guarded
