"""The speed limit, the obstacles, the markers and the pause, over DDS."""

import numpy as np
import pytest
from node_rig import READY, driving
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import SetBool
from visualization_msgs.msg import Marker, MarkerArray

from navrisk_monitor.core.verdict import Level
from navrisk_monitor.sim.episode import delayed
from navrisk_monitor.sim.scenes import wall_ahead
from navrisk_monitor.sim.simulation import Simulation

ALWAYS_BRAKING = READY | {'reaction_time': 5, 'max_deceleration': 0.05}


@pytest.mark.parametrize('prefix', ['', 'global_costmap/'])
def test_stale_slows_nav2_and_a_zones_limit_is_kept_and_restored(rig, prefix):
    kind = pytest.importorskip('nav2_msgs.msg').SpeedLimit
    limits = rig.listen(kind, 'speed_limit')
    zone = rig.robot.advertise(f'{prefix}navrisk/other_speed_limit', kind)

    def comes(percent):
        rig.until(lambda: limits and limits[-1].speed_limit == percent)
        return limits[-1].percentage

    rig.start(READY | {'speed_limit_topic': 'speed_limit', 'max_speed': 0.5, 'slowest_percent': 20})
    assert comes(20)
    rig.until(zone.get_subscription_count)
    rig.play(driving())
    assert comes(0)
    zone.publish(kind(speed_limit=0.3, percentage=False))
    assert comes(60)
    rig.send_only(lambda sample: False)
    assert comes(20)
    assert rig.node.stop() == 0
    assert rig.robot.wait(30, lambda: limits[-1].speed_limit == 60)


def test_by_default_it_only_advises(rig):
    rig.start()
    rig.alert()
    assert not rig.robot.node.count_publishers(f'{rig.namespace}/speed_limit')
    assert not rig.robot.node.count_publishers(f'{rig.namespace}/cmd_vel')


def test_markers_show_the_threat_and_a_pause_silences_it_for_a_while(rig):
    arrays = rig.listen(MarkerArray, 'navrisk/markers')
    clouds = rig.listen(PointCloud2, 'navrisk/obstacles')
    rig.start(ALWAYS_BRAKING | {'pause_time': 1})
    rig.alert()
    lap = Simulation(wall_ahead(2.0)).run().samples()[:100]
    rig.play(delayed(x, number * lap[-1].time) for number in range(60) for x in lap)

    def shown():
        return {x.ns: x for x in arrays[-1].markers} if arrays else {}

    rig.until(lambda: shown() and shown()['reason'].text.startswith('ERROR'))
    markers = shown()
    drawn = {name for name, x in markers.items() if x.action == Marker.ADD}
    assert drawn == {'footprint', 'path', 'threats', 'reason'}
    assert markers['path'].color.r > markers['path'].color.g
    assert min(x.x for x in markers['threats'].points) > max(
        x.x for x in markers['footprint'].points
    )

    rig.until(lambda: clouds and clouds[-1].width)
    x, y, z = np.frombuffer(clouds[-1].data, '<f4').reshape(-1, 3).T
    assert clouds[-1].header.frame_id == 'base_link'
    assert x.min() > 0.22 and np.ptp(x) < 0.01 and abs(y).max() < 0.7 and z.min() > 0.1

    name = f'{rig.namespace}/navrisk/pause'
    assert rig.call(SetBool, name, data=True).success
    assert 'paused' in rig.ok(lambda alert: alert.values['reason'] == 'paused').message
    rig.alert(Level.ERROR)
