# Every parameter at its default, to copy and change.
# Written by `make docs` from navrisk_monitor/core/parameters.py.
/**:
  ros__parameters:
    # LaserScan topics. Empty for none.
    scan_topics: [scan]
    # Range topics, for sonars.
    range_topics: ['']
    # PointCloud2 topics, for 3D lidars and depth cameras.
    cloud_topics: ['']
    # Points of a cloud or a tilted lidar that are lower, in m above the base frame, are floor.
    min_obstacle_height: 0.05
    # Points that are higher pass over the robot. Set it to the robot's height.
    max_obstacle_height: 1.8
    # Odometry topic. Without it, odometry is read from tf.
    odom_topic: odom
    # The Twist or TwistStamped that the base receives. Empty for none.
    cmd_vel_topic: cmd_vel
    # Path topics that may carry the plan. A local one is preferred. Empty for none.
    plan_topics: [transformed_global_plan, controller_server/transformed_global_plan, received_global_plan, plan]
    # Nav2's footprint, used when neither robot_radius nor footprint is set.
    footprint_topic: local_costmap/published_footprint
    # The frame that the footprint is given in.
    base_frame: base_link
    # The odometry frame, for odometry that comes only on tf.
    odom_frame: odom
    # The frame that zones and places are given in.
    map_frame: map
    # Radius of a round robot in m. 0 is unset.
    robot_radius: 0.0
    # Polygon in m, as in Nav2: "[[x, y], [x, y], ...]". It overrides robot_radius.
    footprint: ''
    # A radius or a polygon that holds until Nav2 publishes its footprint. Nav2's own parameter file
    # sets it.
    fallback_size: ''
    # How hard the robot can brake, in m/s^2.
    max_deceleration: 1.5
    # Seconds from an alert until the robot starts to brake.
    reaction_time: 0.3
    # Directions in which the sensors see nothing, as [from, to, from, to, ...] in rad, counter-
    # clockwise in the base frame.
    blind_sectors: ['']
    # Mountings that take the place of tf, each "FRAME X Y YAW" in m and rad, followed by
    # "upside_down" where it is; or "FRAME X Y Z ROLL PITCH YAW".
    sensor_mounts: ['']
    # Where a lidar sees the robot itself, each "TOPIC FROM TO REACH": the scan's own angles in rad,
    # and the range in m up to which returns are ignored.
    self_hits: ['']
    # Seconds of silence after which a range sensor counts as dead.
    sensor_timeout: 0.8
    # Seconds of silence after which odometry counts as dead.
    odom_timeout: 0.8
    # Path of an ONNX model. Empty for the shipped one.
    model: ''
    # The model's score at which WARN starts. 0 takes the model's own.
    warn_threshold: 0.0
    # The probability of a collision within 1 s at which ERROR starts. 0 takes the model's own.
    error_threshold: 0.0
    # Seconds before they meet from which a mover's steady course is a WARN. 0 for never.
    mover_time: 1.25
    # Closing in to less than this many m, at any speed, is a WARN. 0 for never.
    least_clearance: 0.025
    # How far in m from its plan the robot may be heading before that is a WARN. 0 for never.
    deviation_distance: 1.0
    # Seconds for which a risk is held, so that levels do not flicker.
    hold_time: 0.45
    # Seconds for which navrisk/pause silences the alarms.
    pause_time: 30.0
    # Polygons in the map frame where slow close approaches raise no alarm, each "NAME [[x, y], [x,
    # y], ...]" in m.
    zones: ['']
    # The m/s up to which an approach in a zone is slow.
    zone_speed: 0.25
    # Seconds with no new transform from map_frame after which the zones lapse.
    localisation_timeout: 2.0
    # Where the black box saves each incident, as a rosbag2 folder. Empty for no black box.
    incident_folder: ''
    # MB that its incidents may take, beyond which the oldest go.
    incident_disk_limit: 1000.0
    # The bumper, whose presses are contacts and incidents. Empty to find it by its name.
    bumper_topic: ''
    # Nav2's SpeedLimit topic, usually speed_limit. Empty to leave the speed alone.
    speed_limit_topic: ''
    # Limits that are to be kept, such as those of speed zones.
    other_speed_limit_topic: navrisk/other_speed_limit
    # The controller's top speed in m/s, to convert others' limits. 0 is unset.
    max_speed: 0.0
    # The lowest speed limit, which holds on ERROR and STALE.
    slowest_percent: 25.0
    # The stack's command, which turns the guard on. Empty to leave the command alone.
    upstream_cmd_vel_topic: ''
    # Where the guard passes that command on, slowed or stopped, for the base to obey. Empty to stop
    # the robot through twist_mux's lock instead.
    guarded_cmd_vel_topic: ''
    # The m/s at which the guard lets the robot cross ground that no sensor has seen.
    blind_speed: 0.0
    # The alert's hardware_id. Empty for the namespace or host name.
    robot_id: ''
