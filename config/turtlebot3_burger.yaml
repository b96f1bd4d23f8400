# TurtleBot3 Burger. The outline covers the body and the wheels of its URDF.
/**:
  ros__parameters:
    scan_topics: [scan]
    footprint: "[[0.04, 0.09], [-0.105, 0.09], [-0.105, -0.09], [0.04, -0.09]]"
