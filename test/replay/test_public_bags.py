"""The public recordings, where they are at hand."""

import json

from navrisk_monitor.api import Level, NavriskError, replay

LACKING = {'diy_tof': 'sensor_mounts', 'sonar_webots': 'no odometry'}
WITH_OUTAGES = ('hokuyo', 'turtlebot4', 'epuck_webots')


def test_each_is_replayed_or_truly_lacks_something(public_data):
    for bag in json.loads((public_data / 'bags.json').read_text()):
        source = bag['path'].split('/')[1]
        try:
            verdicts = replay(public_data / bag['path'], robot_radius=bag['robot_radius'])
        except NavriskError as error:
            assert LACKING[source] in str(error)
            continue
        stale = [x.level is Level.STALE for x in verdicts if x.time > 1.5]
        assert sum(stale) < (0.6 if source in WITH_OUTAGES else 0.03) * len(stale), bag['path']
