"""The demo's drive: down a corridor, into a wall, and away again with a lidar that drops out."""

from typing import NamedTuple

from navrisk_monitor.core.samples import Odom, Pose, Sample, Scan, Velocity
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenes import scripted
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Driver, Scenario, Sensor
from navrisk_monitor.sim.worlds import box, wall

SPEED = 0.5  # m/s
SETTING_OFF = 2.0  # s
CORRIDOR_END, FAR_WALL = 3.0, 6.5  # m
BACKING = Velocity(-0.25 + 0j)
BACKING_TIME, LIDAR_OFF, LIDAR_ON = 8.0, 3.0, 6.0  # s after the contact


class Story(NamedTuple):
    """The drive and its captions. Times are seconds from the start."""

    scenario: Scenario
    samples: list[Sample]
    contact: float
    captions: list[tuple[float, str]]


def make_story() -> Story:
    """Simulate the whole drive."""
    pieces = box(complex(FAR_WALL / 2 - 1), complex(FAR_WALL + 2, 6))
    for side in (0.7j, -0.7j):
        pieces += wall(side - 1, side + CORRIDOR_END)
    scenario = scripted(
        pieces, driver=Driver(speed=SPEED, wait=SETTING_OFF), sensor=Sensor(noise=0.01)
    )
    approach = Simulation(scenario)
    episode = approach.run()
    contact = episode.duration
    retreat = _retreat(scenario, Pose(approach.pose.position - 0.01, approach.pose.yaw))
    captions = [
        (0.0, 'The lidar and the odometry come up.'),
        (SETTING_OFF, f'The robot drives down a corridor at {SPEED} m/s.'),
        (SETTING_OFF + CORRIDOR_END / SPEED, 'It enters a room. Its driver is not looking.'),
        (contact, 'It hits the far wall, and backs away.'),
        (contact + LIDAR_OFF, 'Its lidar is unplugged.'),
        (contact + LIDAR_ON, 'Its lidar is plugged in again.'),
    ]
    samples = episode.samples() + [delayed(sample, contact) for sample in retreat]
    return Story(scenario, samples, contact, captions)


def _retreat(scenario: Scenario, start: Pose) -> list[Sample]:
    """A contact ends an episode, so this is another, with its odometry joined to the first's."""
    simulation = Simulation(scenario._replace(start=start, duration=BACKING_TIME))
    samples: list[Sample] = []
    while not simulation.finished:
        for sample in simulation.step(BACKING):
            if isinstance(sample, Odom):
                samples.append(sample._replace(pose=start.then(sample.pose)))
            elif not (isinstance(sample, Scan) and LIDAR_OFF <= sample.time < LIDAR_ON):
                samples.append(sample)
    return samples
