# TurtleBot3 Waffle and Waffle Pi. The outline covers the body and the wheels of their URDF.
/**:
  ros__parameters:
    scan_topics: [scan]
    footprint: "[[0.077, 0.155], [-0.205, 0.155], [-0.205, -0.155], [0.077, -0.155]]"
