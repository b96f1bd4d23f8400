# An example to adapt: a round base with sixteen sonars and no lidar. tf places each sonar's frame.
/**:
  ros__parameters:
    scan_topics: ['']
    range_topics: [sonar_0, sonar_1, sonar_2, sonar_3, sonar_4, sonar_5, sonar_6, sonar_7,
                   sonar_8, sonar_9, sonar_10, sonar_11, sonar_12, sonar_13, sonar_14, sonar_15]
    robot_radius: 0.25
    # Sonars that fire in turn each report seldom. Keep this above the time of a whole round.
    sensor_timeout: 1.2
