"""Messages to verdicts: frames, Nav2's footprint and plans, and nonsense."""

import dataclasses
import math

import numpy as np
import pytest
from drives import BIG_ROOM, BOX, Drive, first_alarm, is_warned, levels, model
from hypothesis import given, settings
from hypothesis import strategies as st

from navrisk_monitor.bags.decoding import CLOUD, RANGE, SCAN
from navrisk_monitor.bags.writer import message_factory
from navrisk_monitor.core.geometry.footprint import Circle
from navrisk_monitor.core.monitor import Monitor
from navrisk_monitor.core.parameters import Parameters
from navrisk_monitor.core.samples import Cloud, Mount, Odom, Plan, Pose
from navrisk_monitor.core.verdict import Level, Reason
from navrisk_monitor.sensing.adapter import MessageAdapter
from navrisk_monitor.sensing.clouds import cloud_of
from navrisk_monitor.sensing.kinds import BY_TYPE
from navrisk_monitor.sensing.messages import stamp_of
from navrisk_monitor.sensing.transforms import Transforms
from navrisk_monitor.sim.episode import in_order
from navrisk_monitor.sim.messages import Messages
from navrisk_monitor.sim.worlds import disc

messages = Messages(message_factory())
MOUNT = Mount(0.1, 0.0, math.pi / 2, True)


class Rig(MessageAdapter):
    """An adapter with a monitor behind it."""

    def __init__(self, **parameters):
        parameters = Parameters(**{'robot_radius': 0.22, **parameters})
        self.monitor, self.now, self.scene = Monitor(parameters, model()), 0.0, None
        super().__init__(parameters, lambda sample: self._verdict(self.monitor.update(sample)))

    def on_scan(self, topic, message, now):
        return self.on_reading(BY_TYPE[SCAN], topic, message, now)

    def on_range(self, topic, message, now):
        return self.on_reading(BY_TYPE[RANGE], topic, message, now)

    def tick(self, now):
        self.now = now
        return self._verdict(self.monitor.tick(now))

    def next_scene(self, drive, now):
        scan = messages.scan(drive.scans(mount=MOUNT)[-1]._replace(stamp=100 + now))
        scan.header.frame_id = 'laser'
        self.on_scan('scan', scan, now)
        return self.scene

    def _verdict(self, assessment):
        if assessment:
            self.scene = assessment.scene
        return assessment and assessment.verdict


def link(parent, child, mount):
    message = messages.mounts(0.0, {'x': mount})
    message.transforms[0].header.frame_id, message.transforms[0].child_frame_id = parent, child
    return message


def drive_through(adapter, frame='laser', odometry_on_tf=False, drive=None, edit=lambda odom: odom):
    drive, verdicts = drive or Drive(), []
    for sample in in_order([drive.odometry(), drive.scans(mount=MOUNT)]):
        if not isinstance(sample, Odom):
            scan = messages.scan(sample)
            scan.header.frame_id = frame
            verdicts += [adapter.on_scan('scan', scan, sample.time), adapter.tick(sample.time)]
        elif odometry_on_tf:
            adapter.on_tf(messages.odometry_transform(sample), sample.time, False)
        else:
            adapter.on_odometry(edit(messages.odometry(sample)), sample.time)
    return [verdict for verdict in verdicts if verdict]


def assert_warns_in_time(verdicts):
    assert first_alarm(verdicts).time == pytest.approx(
        first_alarm(Drive().verdicts()).time, abs=0.11
    )


@pytest.mark.parametrize('static', [False, True])
@pytest.mark.parametrize('frame', ['laser', '/laser', 'robot/laser/gpu_lidar', 'robot/mast/laser'])
def test_the_mounting_is_found_through_a_chain_of_frames(frame, static):
    adapter = Rig()
    adapter.on_tf(link('/base_link', 'mast', Mount(0.1, 0.05, math.pi / 2)), 0.0, static)
    adapter.on_tf(link('mast', '/laser', Mount(-0.05, 0.0, 0.0, True)), 0.0, static)
    assert_warns_in_time(drive_through(adapter, frame))
    assert adapter.needs_tf(adapter.now) != static
    assert adapter.wants_tf(b'base_link mast', adapter.now) != static
    assert not adapter.wants_tf(b'base_link wheel', adapter.now)


def test_without_a_transform_it_is_stale_and_names_the_frame_and_the_parameter():
    adapter = Rig()
    verdicts = drive_through(adapter)
    assert levels(verdicts, 0) == {Level.STALE} and adapter.needs_tf(adapter.now)
    assert "'laser'" in verdicts[-1].message and 'sensor_mounts' in verdicts[-1].message
    assert_warns_in_time(drive_through(Rig(sensor_mounts=['laser 0.1 0 1.5708 upside_down'])))


def test_a_lidar_that_looks_at_the_ceiling_is_refused():
    adapter, upright = Rig(), link('base_link', 'laser', Mount())
    upright.transforms[0].transform.rotation.y = 1.0
    adapter.on_tf(upright, 0.0, True)
    assert 'does not look along the floor' in drive_through(adapter)[-1].message


def test_odometry_may_come_on_tf_alone():
    adapter = Rig()
    adapter.on_tf(link('base_link', 'laser', MOUNT), 0.0, True)
    assert_warns_in_time(drive_through(adapter, odometry_on_tf=True))
    assert adapter.needs_tf(adapter.now)


def test_odometry_of_another_frame_is_moved_to_the_base():
    def of_the_rear_axle(odom):  # which faces backwards, 0.2 m behind the base
        pose = odom.pose.pose
        pose.position.x, pose.orientation.z, pose.orientation.w = pose.position.x - 0.2, 1.0, 0.0
        odom.twist.twist.linear.x, odom.child_frame_id = -0.5, 'axle'
        return odom

    adapter = Rig()
    adapter.on_tf(link('axle', 'base_link', Mount(-0.2, 0.0, math.pi)), 0.0, True)
    adapter.on_tf(link('base_link', 'laser', MOUNT), 0.0, True)
    assert_warns_in_time(drive_through(adapter, edit=of_the_rear_axle))


def turned_adapter(**parameters):
    """After half a second of turning, with the pose at which it ends."""
    adapter, drive = Rig(**parameters), Drive(linear=0.3, angular=1.0, seconds=0.5)
    adapter.on_tf(link('base_link', 'laser', MOUNT), 0.0, True)
    drive_through(adapter, drive=drive)
    return adapter, drive


def test_nav2s_footprint_is_taken_back_to_the_base_frame():
    adapter, drive = turned_adapter(robot_radius=0)
    corners = np.array([0.5 + 0.2j, -0.2 + 0.2j, -0.2 - 0.2j, 0.5 - 0.2j])
    for time in (0.2, 0.4):
        adapter.on_footprint(messages.footprint(100 + time, drive.pose(time).outward(corners)), 0.5)
    assert adapter.next_scene(drive, 0.51).footprint.outline == pytest.approx(corners, abs=1e-5)


def test_nav2s_circle_is_a_circle_and_parameters_win():
    for given_radius, expected in ((0, 0.31), (0.2, 0.2)):
        adapter, drive = turned_adapter(robot_radius=given_radius)
        circle = drive.pose(0.4).outward(0.31 * np.exp(1j * np.arange(16) * math.pi / 8))
        adapter.on_footprint(messages.footprint(100.4, circle), 0.5)
        footprint = adapter.next_scene(drive, 0.51).footprint
        assert isinstance(footprint, Circle) and footprint.radius == pytest.approx(expected)


@pytest.mark.parametrize('frame', ['odom', 'base_link', 'map'])
def test_a_plan_is_read_in_its_own_frame(frame):
    adapter, drive = turned_adapter()
    adapter.on_tf(link('map', 'odom', Mount(5.0, -2.0, 1.0)), 0.45, False)
    robot = drive.pose(0.45)
    robot = {'odom': robot, 'base_link': Pose(), 'map': Pose(5 - 2j, 1.0).then(robot)}[frame]
    path = messages.path(Plan(100.45, robot.outward(np.linspace(0, 1j, 21))))
    path.header.frame_id = frame
    adapter.on_plan(path, 0.46)
    assert adapter.next_scene(drive, 0.5).plan[-1] == pytest.approx(
        drive.pose(0.5).inward(drive.pose(0.45).outward(1j)), abs=0.03
    )
    assert adapter.needs_tf(adapter.now) == (frame == 'map')


def test_nav2s_footprint_is_followed_as_a_shelf_is_lifted():
    adapter, drive = Rig(robot_radius=0), Drive(BIG_ROOM + disc(3 + 0.5j, 0.05), seconds=4.7)
    adapter.on_tf(link('base_link', 'laser', MOUNT), 0.0, True)

    def with_footprint(odom):
        time, half = stamp_of(odom) - 100, (0.3 + 0.25j, 0.6 + 0.6j)
        corner = half[time > 1.5]
        corners = np.array([corner, -corner.conjugate(), -corner, corner.conjugate()])
        if round(time * 20) % 5 == 1:
            polygon = messages.footprint(
                100 + time - 0.05, drive.pose(time - 0.05).outward(corners)
            )
            adapter.on_footprint(polygon, time)
        return odom

    verdicts = drive_through(adapter, drive=drive, edit=with_footprint)
    assert adapter.scene.footprint.radius == pytest.approx(0.6 * 2**0.5, abs=0.01)
    assert is_warned(verdicts, drive) and verdicts[-1].level is Level.ERROR


def test_the_size_parameters_are_live():
    adapter, drive = turned_adapter()
    for change, radius in (({'robot_radius': 0.4}, 0.4), ({'footprint': BOX}, 0.29**0.5)):
        adapter.monitor.configure(adapter.monitor.parameters.updated(change))
        assert adapter.next_scene(drive, adapter.now + 0.1).footprint.radius == pytest.approx(
            radius
        )
        adapter.now += 0.1


@pytest.mark.parametrize('turning', [(1.0, 1.01), (0.5, 2.5), (0.0, 6.0)])
def test_a_lidar_on_a_joint_is_followed(turning):
    def mount(time):
        return Mount(0.1, 0.0, float(np.interp(time, turning, (0.0, 1.5))))

    adapter, drive, verdicts = Rig(), Drive(), []
    for index, odom in enumerate(drive.odometry()):
        joint = messages.mounts(100 + odom.time, {'scan': mount(odom.time)})
        adapter.on_tf(joint, odom.time, False)
        adapter.on_odometry(messages.odometry(odom), odom.time)
        if index % 2 and odom.time > 0.2:
            time = odom.time - 0.08
            scan = scan_at(drive, time, mount(time))
            verdicts.append(adapter.on_scan('scan', messages.scan(scan), odom.time))
    assert levels(verdicts, end=3) == {Level.OK}
    assert is_warned(verdicts, drive)
    assert abs(verdicts[-1].threat_bearing) < 0.15


def scan_at(drive, time, mount):
    still = Drive(drive.world, seconds=0.1)
    still.pose = lambda _: drive.pose(time)
    return still.scans(mount=mount)[0]._replace(stamp=100 + time)


@given(st.floats(-3.1, 3.1), st.floats(-1.5708, 1.5708), st.floats(-3.1, 3.1))
def test_any_mounting_comes_through_tf_unchanged(roll, pitch, yaw):
    mount, transforms = Mount.at(0.1, -0.2, 0.5, roll, pitch, yaw), Transforms()
    transforms.add(link('base_link', 'camera', mount).transforms[0])
    found = transforms.mount('base_link', 'camera')
    assert found.rotation() == pytest.approx(mount.rotation(), abs=1e-5)
    assert (found.x, found.y, found.z) == pytest.approx((0.1, -0.2, 0.5))


@pytest.mark.parametrize(('kind', 'big'), [('f4', False), ('f4', True), ('f8', False)])
def test_a_cloud_is_read_whatever_its_layout(kind, big):
    points = np.random.default_rng(0).normal(size=(4, 6, 3)).astype('f4')
    size, number = int(kind[1]), '>' + kind if big else kind
    table = np.zeros(
        (4, 7), [('rgb', 'u4'), ('z', number), ('x', number), ('y', number), ('n', 'u1')]
    )
    table['x'][:, :6], table['y'][:, :6], table['z'][:, :6] = points.transpose(2, 0, 1)
    message = messages.cloud(Cloud(0.0, 'points', points[0]))
    message.height, message.width, message.is_bigendian = 4, 6, big
    message.point_step, message.row_step = table.itemsize, 7 * table.itemsize
    message.data = table.view(np.uint8).ravel()
    for field, place in zip(message.fields, (1, 2, 0), strict=True):
        field.offset, field.datatype = 4 + place * size, 7 if size == 4 else 8
    assert np.array_equal(
        cloud_of(message, 'points', Mount(), 0.0, '').points, points.reshape(-1, 3)
    )


@pytest.mark.parametrize(
    ('damage', 'cause'),
    [({'width': 99}, 'shorter'), ({'fields': []}, 'x, y and z'), ({'height': 10**6}, 'limit')],
)
def test_a_cloud_that_cannot_be_read_is_named(damage, cause):
    adapter = Rig(
        scan_topics=[], cloud_topics=['points'], sensor_mounts=['points_link 0 0 1 0 0 0']
    )
    for odom in Drive(seconds=0.5).odometry(10):
        adapter.on_odometry(messages.odometry(odom), odom.time)
        message = messages.cloud(Cloud(odom.time, 'points', np.ones((10, 3), 'f4')))
        adapter.on_reading(
            BY_TYPE[CLOUD], 'points', dataclasses.replace(message, **damage), odom.time
        )
    assert cause in adapter.tick(0.5).message


def numeric_fields(message):
    for field in dataclasses.fields(message):
        value = getattr(message, field.name)
        if isinstance(value, float | np.ndarray):
            yield message, field.name
        for part in value[:3] if isinstance(value, list) else [value]:
            if dataclasses.is_dataclass(part):
                yield from numeric_fields(part)


nonsense = st.sampled_from([math.nan, math.inf, -math.inf, 0.0, -1.0, 1e-30, 3e38, -3e38, 1e308])


@pytest.mark.filterwarnings('error')
@settings(max_examples=150)
@given(st.integers(0, 6), st.lists(st.tuples(st.integers(0, 99), nonsense), min_size=1, max_size=4))
def test_no_malformed_message_raises_or_hides_a_wall(kind, damage):
    drive = Drive(linear=2.0, seconds=1.35)
    adapter = Rig(range_topics=['sonar0'], robot_radius=0 if kind == 6 else 0.22)
    scans, echoes, odometry = drive.scans(), drive.echoes([math.pi]), drive.odometry(10)
    for scan, echo, odom in zip(scans, echoes, odometry, strict=False):
        now = scan.time
        sent = [
            messages.mounts(now, {'scan': Mount(), 'sonar0': echo.mount}),
            messages.odometry(odom),
            messages.twist(odom.velocity),
            messages.path(Plan(now, np.linspace(0, 3, 10) + 0j)),
            messages.echo(echo),
            messages.scan(scan),
            messages.footprint(100 + now, odom.pose.outward(0.3 * np.array([1, 1j, -1, -1j]))),
        ]
        places = list(numeric_fields(sent[kind]))
        for index, value in damage if now > 0.3 else []:
            owner, name = places[index % len(places)]
            if isinstance(getattr(owner, name), np.ndarray):
                value = np.full(index, min(value, 3e38), np.float32)
            setattr(owner, name, value)
        adapter.on_tf(sent[0], now, True)
        adapter.on_odometry(sent[1], odom.time)
        adapter.on_command(sent[2], now)
        adapter.on_plan(sent[3], now)
        adapter.on_footprint(sent[6], now)
        adapter.on_range('sonar0', sent[4], now)
        verdict = adapter.on_scan('scan', sent[5], now)
        verdict = adapter.tick(now + 0.01) or verdict
        if verdict:
            assert verdict.level is Level.STALE or 0 <= verdict.risk <= 1
            assert verdict.message
    if kind not in (0, 1, 5):  # a wrong mounting, pose or range can be plausible
        assert verdict.level is Level.ERROR


@pytest.mark.parametrize(
    'damage',
    [
        {'ranges': np.zeros(0, 'f4')},
        {'angle_increment': 0.0},
        {'angle_increment': 1.0},
        {'angle_min': math.nan},
        {'range_max': 0.0},
        {'range_max': math.nan},
        {'range_min': math.nan},
    ],
)
def test_scans_that_cannot_be_used_never_yield_ok(damage):
    drive, adapter, verdicts = Drive(seconds=2), Rig(sensor_mounts=['scan_link 0 0 0']), []
    for odom, scan in zip(drive.odometry(10), drive.scans(), strict=True):
        adapter.on_odometry(messages.odometry(odom), odom.time)
        scan = scan._replace(**damage) if scan.time > 1 else scan
        verdicts.append(adapter.on_scan('scan', messages.scan(scan), scan.time))
    assert {x.reason for x in verdicts if x and x.time > 1} == {Reason.SENSOR_MALFORMED}
