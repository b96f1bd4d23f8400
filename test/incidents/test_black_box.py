"""What the black box keeps, and what it removes."""

import threading

import pytest
from rosbags.typesys import Stores

from navrisk_monitor.incidents import saver
from navrisk_monitor.incidents.folder import IncidentFolder
from navrisk_monitor.incidents.memory import Incident, Memory, Message, Trigger
from navrisk_monitor.incidents.saver import Saver


def message(time, size=100):
    return Message(time, '/blob', 'std_msgs/msg/String', bytes(size))


def gathered(triggers, memory=None, size=100):
    """The first and last time of each incident in 200 s."""
    memory, spans = memory or Memory(), []
    for time in (step / 10 for step in range(2000)):
        if memory.is_over(time):
            spans.append((memory.open.messages[0].time, memory.open.messages[-1].time))
            memory.open = None
        memory.keep(message(time, size))
        if time in triggers:
            memory.trigger(Trigger(time, 'requested', ''))
    return spans


def test_triggers_that_overlap_make_one_incident():
    assert gathered([20]) == [(5, 25)]
    assert gathered([20, 24, 28, 40]) == [(5, 33), (25, 45)]


def test_endless_triggers_make_incidents_of_bounded_length():
    assert gathered(range(20, 100))[0] == (5, 85)


def test_large_messages_shorten_the_time_before():
    ((start, end),) = gathered([50], Memory(1_000_000), 9850)
    assert (start, end) == pytest.approx((42.5, 52.5), abs=0.2)


def test_a_clock_that_jumps_back_ends_the_incident_and_the_memory():
    memory = Memory()
    memory.keep(message(100.0))
    memory.trigger(Trigger(100.0, 'requested', ''))
    memory.keep(message(90.0))
    assert memory.is_over(90.0)
    assert [x.time for x in memory.open.messages] == [100.0]


def save(folder, robot, days):
    writer = Saver(IncidentFolder(folder, robot, 250_000), Stores.ROS2_JAZZY)
    writer.idle.set()
    for day in days:
        incident = Incident([message(1.0, 100_000)], [Trigger(1.0, 'bumper', '')], 0, day * 86400)
        writer.save(incident, whole=True)
        assert writer.news.get(timeout=30).saved
    writer.close()


def test_only_its_own_oldest_incidents_are_removed(tmp_path):
    def days():
        return sorted(x.name[8:10] if x.name[0].isdigit() else x.name for x in tmp_path.iterdir())

    (tmp_path / 'notes').mkdir()
    save(tmp_path, 'bert', [0])
    save(tmp_path, 'anna', [1, 2])
    next(tmp_path.glob('1970-01-02*')).rename(tmp_path / 'keep')
    (next(tmp_path.glob('1970-01-03*')) / 'contacts.csv').write_text('time\n')
    save(tmp_path, 'anna', [20, 10, 5])  # its clock goes back
    assert days() == ['01', '03', '06', '11', 'keep', 'notes']


def test_a_stalled_disk_blocks_nothing_and_what_is_lost_is_reported(tmp_path, monkeypatch):
    disk = threading.Event()
    monkeypatch.setattr(saver, 'sync', lambda path: disk.wait())
    writer = Saver(IncidentFolder(tmp_path, 'anna', 10**9), Stores.ROS2_JAZZY)
    writer.idle.set()
    for _ in range(9):
        writer.save(Incident([message(1.0)], [Trigger(1.0, 'bumper', '')], 0), whole=True)
    assert 'is too slow' in writer.news.get_nowait().text
    disk.set()
    writer.close()
    assert 3 <= len(list(tmp_path.iterdir())) < 9
