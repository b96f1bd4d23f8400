"""What an episode is made of. Each field keeps one type, so that numba compiles once."""

import math
from typing import NamedTuple

import numpy as np

from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import NO_POINTS, Array, Mount, Pose

# A wall from a to b, or a disc at a if it has a radius. Sensors miss one that is not `seen`.
OBSTACLE = np.dtype(
    [('a', 'c16'), ('b', 'c16'), ('radius', 'f8'), ('mapped', '?'), ('seen', '?')], align=True
)
# A mover is a person; or a box of `half` its length + j * half its width; or a disc, if `half` is
# real. It gives way to the robot from `courtesy` metres, and stands for `rest` more seconds. With a
# `cue`, it waits until the robot is that near the `meeting` point. With a `way` of 1 or -1, it goes
# with or against the robot's route, `lane` metres to its left.
MOVER = np.dtype(
    [(name, 'c16') for name in ('position', 'heading', 'half', 'meeting')]
    + [(name, 'f8') for name in ('speed', 'pace', 'courtesy', 'rest', 'rest_rate', 'cue', 'lane')]
    + [(name, 'f8') for name in ('wander', 'stride', 'swing', 'phase', 'seen_at', 'hidden_at')]
    + [('way', 'i8')],
    align=True,
)
CONTROLLERS = (
    'potential_field',
    'dynamic_window',
    'pure_pursuit',
    'joystick',
    'wanderer',
    'wall_follower',
    'person_follower',
    'gap_follower',
    'straight',
    'omnidirectional',
    'mppi',
    'dwb',
    'rpp',
)
(
    POTENTIAL_FIELD,
    DYNAMIC_WINDOW,
    PURE_PURSUIT,
    JOYSTICK,
    WANDERER,
    WALL_FOLLOWER,
    PERSON_FOLLOWER,
    GAP_FOLLOWER,
    STRAIGHT,
    OMNIDIRECTIONAL,
    MPPI,
    DWB,
    RPP,
) = range(len(CONTROLLERS))
NAV2 = MPPI, DWB, RPP  # these have a costmap, and plan anew every REPLAN steps
REPLAN = 10
SUBSTEPS = 4
SUBSTEP = 0.025  # s


class Robot(NamedTuple):
    """It is round with radius `front` if `half_width` is 0, else a box."""

    front: float = 0.22
    rear: float = 0.0
    half_width: float = 0.0
    top_speed: float = 1.5
    acceleration: float = 1.0
    deceleration: float = 1.5
    turn_acceleration: float = 3.0
    delay: float = 0.05  # s from a command to the motors
    lag: float = 0.05  # s, the motors' time constant
    veer: float = 0.0  # rad a metre, from unequal wheels
    odometry_every: int = 2  # substeps
    odometry_error: float = 0.0  # as a share of the motion
    slip: float = 0.0  # a further error of the odometry, as a share of each turn
    odometry_jitter: float = 0.0  # s by which its stamps are off
    curvature: float = 0.0  # 1/m at most, if it steers as a car does

    @property
    def radius(self) -> float:
        """Of the circle around it."""
        return math.hypot(max(self.front, self.rear), self.half_width)

    @property
    def inner_radius(self) -> float:
        """Half its width."""
        return self.half_width or self.front


class Sensor(NamedTuple):
    """A lidar, or a ring of `beams` sonars on the robot's rim if `cone` is not 0."""

    beams: int = 360
    spread: float = math.tau  # rad, the field of view
    cone: float = 0.0
    every: int = 4  # substeps
    range_min: float = 0.05
    range_max: float = 8.0
    offset: float = 0.0  # m ahead of the base
    yaw: float = 0.0
    noise: float = 0.0  # m
    dropout: float = 0.0  # share of the beams
    strays: float = 0.0  # share of the beams
    weakness: float = 0.0  # a return is lost where cos(incidence) / range is under this
    latency: float = 0.0  # s, which the stamps do not show
    jitter: float = 0.0  # s by which a scan is out of step with the odometry, seen in turns
    posts: int = 0  # of the robot's own, which it sees
    post_range: float = 0.1
    ghosts: float = 0.0  # a scan, each two beams wide, as sunlight makes them


class Driver(NamedTuple):
    """A controller, and the flaws of the stack around it."""

    controller: int = STRAIGHT
    speed: float = 0.5
    turn_rate: float = 1.0
    size: float = 0.22  # the radius that it believes the robot to have
    margin: float = 0.15  # m that it tries to keep
    foresight: float = 1.5  # s
    gain: float = 1.5
    stopping: float = 0.5  # m/s^2, with which it comes to its goal
    reaction: float = 0.0  # s from what it sees to its command
    every: int = 1  # steps
    keys: bool = False  # full speed and full turn, or none
    stall_rate: float = 0.0  # a second: a busy computer, or a driver who looks away
    stall_time: float = 0.0
    drift: float = 0.0  # m of localisation error
    guard_time: float = 0.0  # s of Collision Monitor's approach; 0 for none
    guard_margin: float = 0.0
    wait: float = 0.0  # s before it sets off
    facing: float = 1.0  # how readily an omnidirectional robot turns to where it goes
    overlooks: bool = False  # all that is not on the map


class Scenario(NamedTuple):
    """All that decides an episode."""

    obstacles: Array
    start: Pose = Pose()
    route: Array = NO_POINTS  # the planned path, evenly spaced; its end is the goal
    robot: Robot = Robot()
    sensor: Sensor = Sensor()
    driver: Driver = Driver()
    movers: Array = np.zeros(0, MOVER)
    detour: Array = NO_POINTS  # takes over at its first point, once unmapped things are in sight
    duration: float = 30.0
    seed: int = 0
    world: str = 'scripted'
    padding: float = 0.0  # m by which the monitor's footprint exceeds the robot
    publishes_command: bool = True
    plan_length: float = 0.0  # m of the plan that are published; 0 for none
    plan_every: int = REPLAN  # steps
    area: tuple[complex, complex] = (-10 - 10j, 20 + 20j)  # the map's corner and size
    rated_deceleration: float = 0.0  # what the monitor is told, if not the truth

    def mounts(self) -> dict[str, Mount]:
        """Each sensor's topic and place."""
        sensor, robot = self.sensor, self.robot
        if not sensor.cone:
            return {'scan': Mount(sensor.offset, 0.0, sensor.yaw)}
        mounts = {}
        for index in range(sensor.beams):
            yaw = sensor.spread * ((index + 0.5) / sensor.beams - 0.5) + sensor.yaw
            along, across = math.cos(yaw), math.sin(yaw)
            reach = robot.front
            if robot.half_width:
                end = robot.front if along > 0 else robot.rear
                reach = 1 / max(abs(along) / end, abs(across) / robot.half_width)
            mounts[f'sonar_{index}'] = Mount(reach * along, reach * across, yaw)
        return mounts

    def parameters(self) -> Parameters:
        """The monitor's parameters for this robot."""
        robot, topics = self.robot, tuple(self.mounts())
        front, rear, side = (round(float(x + self.padding), 4) for x in robot[:3])
        corners = [[front, side], [-rear, side], [-rear, -side], [front, -side]]
        return Parameters(
            scan_topics=() if self.sensor.cone else topics,
            range_topics=topics if self.sensor.cone else (),
            robot_radius=0.0 if robot.half_width else front,
            footprint=str(corners) if robot.half_width else '',
            max_deceleration=round(self.rated_deceleration or robot.deceleration, 3),
        )
