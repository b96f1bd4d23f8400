# An example to adapt: a base of 0.9 by 0.6 m with a 270 degree lidar on two opposite corners.
# Name each lidar's own topic, not a merged scan, so that the monitor knows when one dies.
/**:
  ros__parameters:
    scan_topics: [scan_front, scan_rear]
    footprint: "[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]"
    max_deceleration: 1.0
    # Where tf does not place the lidars:
    # sensor_mounts: ["front_laser 0.45 0.3 0.785", "rear_laser -0.45 -0.3 -2.356"]
