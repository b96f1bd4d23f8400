"""A split bag plays in the order of its files' numbers, however they are named and listed."""

import pytest
import yaml
from raw_bags import drive, read, record

from navrisk_monitor.bags.storage.records import BagError

ROWS = drive(120, 10)
# Local time may go back, and the seconds look like the number at the end of an older name.
LYRICAL = [
    f'{number}_run_2_2026_10_25-02_{59 - number}_{number * 37 % 60:02}.mcap' for number in range(12)
]
JAZZY = [f'2026_run_2026_10_25-02_59_00_{number}.mcap' for number in range(12)]


def split(folder, names, listed=()):
    bag = folder / 'bag'
    bag.mkdir()
    for number, name in enumerate(names):
        record(folder / str(number), ROWS[10 * number : 10 * number + 10]).rename(bag / name)
    if listed:
        metadata = {'rosbag2_bagfile_information': {'relative_file_paths': listed}}
        (bag / 'metadata.yaml').write_text(yaml.safe_dump(metadata))
    return bag


@pytest.mark.parametrize('names', [LYRICAL, JAZZY], ids=['lyrical', 'jazzy'])
class TestNamings:
    @pytest.mark.parametrize('listed', [0, 3, 12])
    def test_every_file_plays_however_many_are_listed(self, tmp_path, names, listed):
        assert read(split(tmp_path, names, names[:listed])) == (ROWS, False)

    def test_a_listed_file_that_is_missing_is_a_cut(self, tmp_path, names):
        bag = split(tmp_path, names, names)
        (bag / names[4]).unlink()
        assert read(bag) == (ROWS[:40] + ROWS[50:], True)

    def test_a_circular_recording_has_lost_its_first_files(self, tmp_path, names):
        assert read(split(tmp_path, names[7:])) == (ROWS[:50], False)


def test_two_recordings_in_one_folder_are_refused(tmp_path):
    bag = split(tmp_path, [LYRICAL[0], '0_run_2_2026_10_26-09_00_01.mcap'])
    with pytest.raises(BagError, match='2 separate bags'):
        read(bag)


def test_a_listed_bag_takes_no_file_of_another_recording(tmp_path):
    bag = split(tmp_path, [LYRICAL[0], '1_other_2026_10_26-09_00_01.mcap'], LYRICAL[:1])
    assert read(bag) == (ROWS[:10], False)
