"""Whether the robot's sensors showed the thing that it then hit."""

import cmath

import numpy as np

from navrisk_monitor.core.forecast.window import STEP
from navrisk_monitor.core.samples import Echo, Pose, Scan
from navrisk_monitor.sim.episode import Episode
from navrisk_monitor.sim.geometry import clearance

IN_VIEW = 2.0  # s for which a mover must have been
_SIGHTINGS = 5  # of a thing that stands,
_FROM, _UNTIL = 5.0, 0.5  # between so many s before the contact
_ON_IT = 0.05  # m


def was_foreseeable(episode: Episode, end: Pose) -> bool:
    """Of the collision that left the robot at `end`. Whatever a mover did last, it counts."""
    if episode.mover_in_view:
        return episode.mover_in_view >= IN_VIEW and not episode.scenario.sensor.cone
    return episode.collided and showed_the_spot(episode, end)


def showed_the_spot(episode: Episode, end: Pose) -> bool:
    """Whether it hit a thing that stands, and several readings lay on the part that it hit."""
    scenario, robot, heading = episode.scenario, episode.scenario.robot, cmath.rect(1, end.yaw)
    hit = min(scenario.obstacles, key=lambda x: clearance(robot, end.position, heading, x))
    if clearance(robot, end.position, heading, hit) > 0 or not hit['seen']:
        return False
    places = np.linspace(hit['a'], hit['b'], 2000)
    local = end.inward(places)
    along = np.maximum(local.real - robot.front, -(robot.rear or robot.front) - local.real)
    gaps = np.maximum(along, abs(local.imag) - robot.half_width) if robot.half_width else abs(local)
    touched, times = places[gaps.argmin()], np.arange(len(episode.steps)) * STEP
    sightings = set()
    for reading in episode.samples(max(episode.duration - _FROM, 0)):
        if isinstance(reading, Scan | Echo) and reading.time < episode.duration - _UNTIL:
            then = reading.time - scenario.sensor.latency
            pose = Pose(*(np.interp(then, times, episode.steps[x]) for x in ('position', 'yaw')))
            offset = Pose(complex(*reading.mount[:2]), reading.mount.yaw).inward(
                pose.inward(touched)
            )
            if _shows(reading, abs(offset) - hit['radius'], cmath.phase(offset)):
                sightings.add(reading.time)
    return len(sightings) >= _SIGHTINGS


def _shows(reading: Scan | Echo, distance: float, bearing: float) -> bool:
    if isinstance(reading, Echo):
        return abs(bearing) < reading.field_of_view / 2 and abs(reading.range - distance) < _ON_IT
    beam = round((bearing - reading.angle_min) / reading.angle_increment)
    beside = reading.ranges[max(beam - 1, 0) : max(beam + 2, 0)]
    return bool((abs(beside - distance) < _ON_IT).any())
