"""Follows what moves: people, trolleys and other robots."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from navrisk_monitor.core.perception.changes import FASTEST, Changes, Sighting
from navrisk_monitor.core.perception.clusters import Cluster, find_clusters
from navrisk_monitor.core.perception.velocity_filter import VelocityFilter
from navrisk_monitor.core.samples import Array, Pose, Velocity
from navrisk_monitor.core.scene import Suspect, Track

_NOISE = 0.025  # m of a cluster's centre
_NOISE_PER_METRE = 0.008
_GATE = 0.25  # m about where a thing is expected, before its uncertainty is added
_THIN_GATE = 0.04  # m, for one so thin that it may be an outlier
_THIN_GATE_PER_METRE = 0.06
_SIGHTINGS, _THIN_SIGHTINGS = 3, 5  # before it can count as moving
_WALKING = 2.0  # m/s; a faster one needs as many sightings as a thin one
_STARTS, _STOPS = 0.2, 0.12  # m/s
_TIMING = 0.2  # s by which a sweep and the odometry may be out of step, which a turn makes motion
_PROVES, _KEEPS = 0.35, 0.1  # of its points, that must have changed
_RESIZING = 0.5  # of a change in its size, by which its centre may be off
_UNREST = 0.45  # of its usual change, likewise
_FORGETTING = 0.3
_CLOSING = 0.5  # m/s
_SCRAP = 2  # points; so few beside a moving vehicle are its side, seen at a slant
_VEHICLE = 0.3  # m
_BESIDE = 0.8  # m
_LEGS_SHOW = 2.0  # m; nearer, a leg is too wide to be doubted, so what is joins no one
_OTHER_LEG = 0.4  # m; so near to a known mover, a lone point is a part of it
_TRAIL = 1.1  # s
_LEAST_WAY = 0.06  # m
_ASTRAY = 0.22  # of the way
_COASTING = 0.75  # s for which a mover is followed unseen
_PATIENCE = 0.35  # s, for one that is not known to move
_RESTING = 1.5  # s after its last sign of motion, at which it is left to the map
_RECALLED = 8.0  # s for which the place where a mover was last followed is suspect
_SUSPECT_WITHIN = 4.0  # m
_MOST_TRACKS = 40


class _Sensor(NamedTuple):
    position: complex
    velocity: complex
    turn: float


class _Candidate:
    """A thing that has changed. It `moves` once free ground bears its velocity out."""

    def __init__(self, time: float, cluster: Cluster, noise: float) -> None:
        self.filter = VelocityFilter(time, cluster.centre, noise)
        self.born = self.stirred = time
        self.size, self.unrest = cluster.size, 0.0
        self.trail = deque([(time, cluster.centre)])
        self.sightings, self.belief = 1, 0.0
        self.moves = False
        self.moved_at = 0.0  # if it ever has
        self.solid = 0  # sightings that were surely no outliers
        self.points: Array | None = None

    def gate(self, time: float, distance: float) -> tuple[complex, float]:
        place, spread = self.filter.expect(time)
        if not self.solid and self.sightings > 1:
            return place, _THIN_GATE + _THIN_GATE_PER_METRE * distance
        return place, _GATE + self.size / 4 + 2 * spread

    def update(
        self, time: float, cluster: Cluster, noise: float, changes: Changes, sensor: _Sensor
    ) -> None:
        # A new side or a hidden leg moves the centre, and not the thing.
        change = cluster.size - self.size
        self.unrest += _FORGETTING * (abs(change) - self.unrest)
        noise = math.hypot(noise, _RESIZING * change, _UNREST * self.unrest)
        self.filter.update(time, cluster.centre, noise)
        self.size += 0.5 * change
        self.sightings += 1
        offset = cluster.centre - sensor.position
        closing = ((sensor.velocity - self.filter.velocity) * offset.conjugate()).real
        borne_out = self._is_borne_out(
            cluster,
            changes,
            closing > _CLOSING * abs(offset) and abs(self.filter.velocity) > _CLOSING,
        )
        slowest = _STARTS + _TIMING * abs(sensor.turn * offset)
        self.trail.append((time, cluster.centre))
        while self.trail[1][0] < time - _TRAIL:
            self.trail.popleft()
        self.belief += 0.4 * (borne_out - self.belief)
        speed = abs(self.filter.velocity)
        if self.moves:
            self.moves = _STOPS < speed < 1.5 * FASTEST and self.belief > 0.15
        elif self.belief > 0.6 and max(slowest, 1.5 * self.filter.spread) < speed < FASTEST:
            plain = self.solid >= _SIGHTINGS - 1 and speed < _WALKING
            enough = self.sightings >= (
                _SIGHTINGS if plain else _THIN_SIGHTINGS + 2 * (not self.solid)
            )
            self.moves = enough and self._goes_steadily(noise)
        if self.moves:
            self.moved_at = time
        if borne_out:
            self.stirred = time

    def _is_borne_out(self, cluster: Cluster, changes: Changes, closing: bool) -> bool:
        """Whether it stands on ground that was free, or is new here and gone from where it was."""
        least = (_KEEPS if self.moves else _PROVES) * len(cluster.members)
        if len(changes.appeared.intersection(cluster.members)) > least:
            return True
        # One that closes in hides where it was, so in the open its coming must do.
        if closing and len(changes.possible.intersection(cluster.members)) > 1.6 * least:
            return True
        if len(changes.novel.intersection(cluster.members)) <= least:
            return False
        earlier = min(self.trail, key=lambda step: abs(step[0] - changes.since))[1]
        reach = self.size / 2 + 0.15
        return sum(abs(point - earlier) < reach for point in changes.vacated) > least / 2

    def _goes_steadily(self, noise: float) -> bool:
        """Whether its last sightings lie along one line, as those of flickering things do not."""
        steps = list(self.trail)[-_THIN_SIGHTINGS:]
        (start, first), (end, last) = steps[0], steps[-1]
        way = abs(last - first)
        if way < _LEAST_WAY + noise or end <= start:
            return False
        velocity = (last - first) / (end - start)
        astray = max(abs(place - first - velocity * (time - start)) for time, place in steps)
        return astray < _ASTRAY * way + noise / 2


class Tracker:
    """Works in the map, and takes the sweeps of every sensor."""

    def __init__(self) -> None:
        self.changed_share = 0.0  # of the last sweep's points, those on ground that was free
        self._candidates: list[_Candidate] = []
        self._gone: deque[_Candidate] = deque(maxlen=_MOST_TRACKS // 4)

    def update(
        self, sighting: Sighting, changes: Changes, doubtful: Array, own: Velocity
    ) -> tuple[list[int], list[int]]:
        """Returns which of the points move, and which may. The `doubtful` ones may be outliers."""
        time, origin = sighting.view.time, sighting.view.place.position
        self.changed_share = len(changes.appeared) / (len(doubtful) + 10)
        self._gone += [x for x in self._candidates if bool(x.moved_at) and not _lives(x, time)]
        self._candidates = [x for x in self._candidates if _lives(x, time)]
        gates = [x.gate(time, abs(x.filter.position - origin)) for x in self._candidates]
        loose = doubtful & (sighting.ranges < _LEGS_SHOW)
        for candidate, (place, _) in zip(self._candidates, gates, strict=True):
            if candidate.moves and candidate.solid > _THIN_SIGHTINGS:
                loose &= abs(sighting.points - place) > _OTHER_LEG
        strays = set(loose.nonzero()[0].tolist())
        clusters = find_clusters(sighting, changes, gates, strays)
        sensor = _Sensor(origin, Pose(0j, sighting.view.place.yaw).outward(own.linear), own.angular)
        movers: dict[_Candidate, list[int]] = {}
        followed: list[int] = []
        pairs = _paired(clusters, self._candidates, gates)
        for cluster, known in sorted(pairs, key=lambda pair: -len(pair[0].members)):
            noise = _NOISE + _NOISE_PER_METRE * abs(cluster.centre - origin)
            if not ((known and known.moves) or strays.issuperset(cluster.members)) and (
                vehicle := _vehicle_beside(cluster, changes, movers)
            ):
                movers[vehicle] += cluster.members
                continue
            if known:
                known.update(time, cluster, noise, changes, sensor)
            elif len(self._candidates) < _MOST_TRACKS and changes.possible.intersection(
                cluster.members
            ):
                known = _Candidate(time, cluster, noise)
                self._candidates.append(known)
            else:
                continue
            known.solid += known.moves or not doubtful.take(cluster.members).all()
            if known.moves:
                movers[known] = list(cluster.members)
            elif known.solid > 1:
                followed += [index for index in cluster.members if not doubtful[index]]
        for mover, members in movers.items():
            mover.points = sighting.points.take(members)
        return [member for members in movers.values() for member in members], followed

    def is_busy(self) -> bool:
        """Whether it follows anything that is more than one stray point."""
        return any(x.solid or x.sightings > 1 for x in self._candidates)

    def tracks(self, time: float, pose: Pose) -> Iterator[Track]:
        """What moves, carried on to `time`, as seen from a base at `pose`."""
        turn = Pose(0j, pose.yaw)
        for candidate in self._candidates:
            own, unseen = candidate.filter, time - candidate.filter.time
            if candidate.moves and candidate.points is not None and unseen < 2 * _COASTING:
                shift = own.velocity * unseen
                yield Track(
                    pose.inward(candidate.points + shift),
                    pose.inward(own.position + shift),
                    turn.inward(own.velocity),
                    own.spread,
                    time - candidate.born,
                )

    def suspects(self, time: float, pose: Pose) -> Iterator[Suspect]:
        """What is not known to move now, but may, as seen from a base at `pose`."""
        turn = Pose(0j, pose.yaw)
        for x in self._candidates:
            own, moved = x.filter, bool(x.moved_at)
            if x.solid and not x.moves and abs(own.position - pose.position) < _SUSPECT_WITHIN:
                place = pose.inward(own.position + own.velocity * (time - own.time))
                age = time - (x.moved_at if moved else x.born)
                yield Suspect(place, turn.inward(own.velocity), x.size, x.belief, age, moved)
        for x in self._gone:
            place, age = x.filter.position, time - x.moved_at
            if age < _RECALLED and abs(place - pose.position) < _SUSPECT_WITHIN:
                yield Suspect(pose.inward(place), 0j, x.size, 0.0, age, True)

    def lost(self, time: float) -> Iterator[tuple[Array, complex]]:
        """Where each mover that the sweep of `time` did not show should be, and its velocity."""
        for candidate in self._candidates:
            own = candidate.filter
            if candidate.moves and candidate.points is not None and 0 < time - own.time < _PATIENCE:
                yield candidate.points + own.velocity * (time - own.time), own.velocity


def _lives(candidate: _Candidate, time: float) -> bool:
    patience = _COASTING if candidate.moves else _PATIENCE if candidate.solid else _PATIENCE / 1.5
    patience = min(patience, max(candidate.filter.time - candidate.born, _PATIENCE))
    return time - candidate.filter.time < patience and time - candidate.stirred < _RESTING


def _vehicle_beside(
    cluster: Cluster, changes: Changes, movers: Iterable[_Candidate]
) -> _Candidate | None:
    if len(cluster.members) > _SCRAP or changes.novel.isdisjoint(cluster.members):
        return None
    vehicles = (
        x
        for x in movers
        if x.size > _VEHICLE and x.unrest < _VEHICLE / 3 and x.sightings > _THIN_SIGHTINGS
    )
    return next((x for x in vehicles if abs(x.filter.position - cluster.centre) < _BESIDE), None)


def _paired(
    clusters: list[Cluster], candidates: list[_Candidate], gates: list[tuple[complex, float]]
) -> list[tuple[Cluster, _Candidate | None]]:
    """Nearest first, and a known mover before a mere candidate."""
    pairs = sorted(
        (distance + (0.0 if candidates[owner].moves else _GATE), number, owner)
        for number, cluster in enumerate(clusters)
        for owner, (place, radius) in enumerate(gates)
        if (distance := abs(cluster.centre - place)) < radius
    )
    owners: dict[int, int] = {}
    for _, number, owner in pairs:
        if number not in owners and owner not in owners.values():
            owners[number] = owner
    return [(x, candidates[owners[i]] if i in owners else None) for i, x in enumerate(clusters)]
