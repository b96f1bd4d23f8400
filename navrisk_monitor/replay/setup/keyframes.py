"""Scans a short drive apart, each with the robot's pose: the evidence for a lidar's set-up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from navrisk_monitor.bags.decoding import decoder_of
from navrisk_monitor.bags.topic import Topic
from navrisk_monitor.core.perception.beams import Beams, flaw_of
from navrisk_monitor.core.perception.odometry import Odometer
from navrisk_monitor.core.samples import Array, Mount, Odom, Pose, Sample, Scan
from navrisk_monitor.replay.playing.player import Player
from navrisk_monitor.replay.setup.overlay import REACH, ScanPair
from navrisk_monitor.sensing.messages import scan_of

_SHIFT = 0.08  # m between keyframes, or
_TURN = 0.15  # rad
_APART = 3  # keyframes between the two scans of a pair
_LONGEST_SHIFT, _LONGEST_TURN = 1.5, 1.5  # m and rad between the scans of a pair
_FRESH_ODOMETRY = 0.5  # s
_PAIRS_OF_A_KIND = 40
_NEAREST = 0.2  # m; nearer returns may be the robot, which overlays on nothing
_LEAST_POINTS = 10


class Keyframe(NamedTuple):
    """A scan and its pose. Poses can be compared within one `run` of unbroken odometry."""

    scan: Scan
    pose: Pose
    run: int


def keyframes(
    player_for: Callable[[Callable[[Sample], None]], Player[None]], topic: Topic
) -> Iterator[Keyframe]:
    """A lidar's keyframes. The bag is read only as far as they are asked for."""
    decode = decoder_of(topic.channel)
    last: Keyframe | None = None
    motion = Odometer()
    player = player_for(lambda sample: motion.update(sample) if isinstance(sample, Odom) else None)
    for now, data in player.along_the_drive(topic):
        if not motion.ready or now - motion.heard > _FRESH_ODOMETRY:
            continue
        pose = motion.pose_at(motion.now(now))
        if last and last.run == motion.restarts:
            shift, turn = pose.position - last.pose.position, pose.yaw - last.pose.yaw
            if abs(shift) < _SHIFT and abs(turn) < _TURN:
                continue
        message = decode(data)
        if message and not flaw_of(scan := scan_of(message, topic.name, Mount(), now)):
            last = Keyframe(scan, pose, motion.restarts)
            yield last


def scan_pairs(frames: Iterable[Keyframe]) -> list[ScanPair]:
    """Pairs to overlay. Straight ones show a lidar's yaw; turning ones its place and side."""
    straight: list[ScanPair] = []
    turning: list[ScanPair] = []
    recent: deque[tuple[Keyframe, Array]] = deque(maxlen=_APART + 1)
    for frame in frames:
        recent.append((frame, _points(frame.scan)))
        (first, before), (_, after) = recent[0], recent[-1]
        motion = first.pose.inverse().then(frame.pose)
        comparable = len(recent) > _APART and first.run == frame.run
        close = abs(motion.position) < _LONGEST_SHIFT and abs(motion.yaw) < _LONGEST_TURN
        if comparable and close and min(len(before), len(after)) >= _LEAST_POINTS:
            kind = turning if abs(motion.yaw) > abs(motion.position) else straight
            if len(kind) < _PAIRS_OF_A_KIND:
                kind.append(ScanPair(before, after, motion))
        if len(straight) == len(turning) == _PAIRS_OF_A_KIND:
            break
    return straight + turning


def _points(scan: Scan) -> Array:
    beams = Beams(scan)
    ranges = beams.returns(scan.ranges)[:-1]
    points: Array = (ranges * beams.directions[:-1])[(ranges > _NEAREST) & (ranges < REACH)]
    return points
