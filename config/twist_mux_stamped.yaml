# For twist_mux, so that the monitor can stop any stack through a lock. See docs/acting.md.
# This one is for TwistStamped: Nav2 from Kilted on, and TurtleBot3 on Jazzy.
# It needs a twist_mux that has use_stamped, which 4.3.0 has not.
#
#   ros2 run twist_mux twist_mux --ros-args --params-file twist_mux_stamped.yaml \
#     -r cmd_vel_out:=cmd_vel
#   ros2 launch navrisk_monitor monitor.launch.py upstream_cmd_vel_topic:=cmd_vel_stack
/**/twist_mux:
  ros__parameters:
    use_stamped: true
    topics:
      stack:
        topic: cmd_vel_stack
        timeout: 0.5
        priority: 10
      # A lock masks only lower priorities, so these zeros pass it.
      navrisk_halt:
        topic: navrisk/halt
        timeout: 0.15
        priority: 50
      joystick:
        topic: cmd_vel_joy
        timeout: 0.5
        priority: 100
    locks:
      # The timeout closes the lock if the monitor dies.
      navrisk:
        topic: navrisk/stop
        timeout: 1.0
        priority: 50
