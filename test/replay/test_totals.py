"""Replay's totals say what they do not know, and why they may mislead."""

import json
import signal
import subprocess
import sys
import time

import pytest
from bags import RADIUS, crash, extra, records, replayed, tour, write

from navrisk_monitor.core.samples import Scan
from navrisk_monitor.sim import scenes
from navrisk_monitor.sim.simulation import Simulation
from navrisk_monitor.sim.specs import Sensor

NAVRISK = [sys.executable, '-m', 'navrisk_monitor']


def corridor(gap, **sensor):
    return Simulation(scenes.corridor(0.44 + 2 * gap, sensor=Sensor(**sensor))).run().samples()


@pytest.fixture
def bag(tmp_path):
    return write(tmp_path / 'bag', records(crash().samples()))


@pytest.mark.parametrize(('gap', 'expected'), [(0.135, 0), (0.075, 1)])
@pytest.mark.parametrize(
    'sensor', [{'beams': 1080, 'noise': 0.02}, {'noise': 0.01, 'strays': 0.003}]
)
def test_noise_neither_makes_nor_hides_a_near_miss(tmp_path, sensor, gap, expected):
    entry, _ = replayed(write(tmp_path / 'bag', records(corridor(gap, **sensor))), *RADIUS)
    assert entry['scores']['monitor']['near_miss']['events'] == expected


def test_a_near_miss_that_ends_in_a_contact_counts(bag):
    (bag / 'contacts.csv').write_text(f'time\n{crash().duration}\n')
    entry, _ = replayed(bag, *RADIUS)
    assert [x['kind'] for x in entry['events']] == ['near_miss', 'contact']


def test_a_wrong_radius_shows_in_the_totals_with_its_cause(tmp_path, navrisk):
    world = scenes.corridor(0.9, sensor=Sensor(noise=0.01))
    bag = write(tmp_path / 'bag', records(Simulation(world).run().samples()))
    printed = navrisk('replay', bag, '-p', 'robot_radius:=0.45', '--out', tmp_path)[1]
    total = json.loads((tmp_path / 'summary.json').read_text())['total']
    assert total['alarm_seconds'] > 0.5 * total['driving_seconds']
    assert 'is under an alarm' in printed
    assert 'robot_radius or footprint is too large' in (tmp_path / 'report.html').read_text()


@pytest.mark.parametrize('ending', ['bag', 'lidar'])
def test_an_alarm_whose_outcome_is_not_recorded_is_no_false_one(tmp_path, ending):
    end = crash().duration - 0.5
    kept = [
        x for x in crash().samples() if x.time < end or (ending == 'lidar' and type(x) is not Scan)
    ]
    kept += [x._replace(time=x.time + 1.0) for x in kept[-9:] if ending == 'lidar']
    entry, _ = replayed(write(tmp_path / 'bag', records(kept)), *RADIUS, out=tmp_path / 'out')
    assert (entry['alarms'], entry['scores']['monitor']['false_alarms']) == (1, 0)
    assert 'outcome unknown' in (tmp_path / 'out/report.html').read_text()


def test_blind_driving_counts_as_driving_and_is_named(tmp_path, navrisk):
    kept = [x for x in corridor(0.5) if not (isinstance(x, Scan) and 3 < x.time < 7)]
    entry, _ = replayed(write(tmp_path / 'bag', records(kept)), *RADIUS)
    assert entry['blind_seconds'] == pytest.approx(3.2, abs=0.3)
    assert entry['driving_seconds'] > 9
    assert 'drove blind for 3.' in navrisk('replay', tmp_path / 'bag', *RADIUS)[1]


def test_contacts_are_unknown_with_no_bumper_and_no_file(bag, navrisk):
    printed = navrisk('replay', bag, *RADIUS)[1]
    assert 'contacts unknown' in printed
    assert '--contacts' in printed


def test_a_contact_of_no_such_bag_is_named(tmp_path, bag, navrisk):
    (tmp_path / 'c.csv').write_text('bag,time\nbag,5.8\nbga,3\n')
    status, printed = navrisk('replay', bag, *RADIUS, '--contacts', tmp_path / 'c.csv')
    assert status == 0
    assert "'bga' (line 3)" in printed


def test_a_command_of_another_type_is_named_with_it(tmp_path, navrisk):
    rows = records(crash().samples()) + extra('drive', [1.0], 'std_msgs/msg/Float32', data=0.5)
    bag = write(tmp_path / 'bag', rows)
    assert 'is a std_msgs/msg/Float32' in navrisk('replay', bag, '-p', 'cmd_vel_topic:=drive')[1]


def test_other_thresholds_would_do_what_the_report_says(tmp_path):
    bag = write(tmp_path / 'bag', records(tour().samples()))
    rows = replayed(bag, *RADIUS)[0]['other_settings']['warn_threshold']
    assert rows[0]['seconds_under_alarm'] > rows[-1]['seconds_under_alarm']
    for row in (rows[0], rows[-1]):
        entry, _ = replayed(bag, *RADIUS, '-p', f'warn_threshold:={row["value"]}')
        assert entry['thresholds']['warn'] == row['value']
        assert entry['alarm_seconds'] == row['seconds_under_alarm']
        assert entry['scores']['monitor']['false_alarms'] == row['false_alarms']


def test_sigterm_leaves_nothing_half_made(tmp_path, bag):
    out = tmp_path / 'out'
    with subprocess.Popen(
        [*NAVRISK, 'replay', *[bag] * 500, '--out', out], stdout=subprocess.DEVNULL
    ) as process:
        while not list(out.glob('.partial-*/*.csv')) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(out.iterdir())) == (143, [])


def test_a_closed_pipe_ends_it_quietly(bag):
    command = [*NAVRISK, 'replay', bag, '-j', '1']
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b''


def test_help_needs_no_extra():
    hide = "import sys; sys.modules['sklearn'] = None; import navrisk_monitor.__main__"
    printed = subprocess.check_output([sys.executable, '-c', hide, 'train', '--help'], text=True)
    assert 'usage: navrisk train' in printed
    assert '".[train]"' in printed
