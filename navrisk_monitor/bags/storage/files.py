"""Which files make up a bag."""

import re
from pathlib import Path

import yaml

from navrisk_monitor.bags.storage.records import BagError

_PART = re.compile(r'(?P<stem>[^.].*?)(_(?P<number>\d+))?\.(db3|mcap|bag)(\.zstd|\.active)?')


def find_files(path: Path) -> tuple[list[Path], list[str]]:
    """The bag's files in order, and the names of those that its metadata lists in vain."""
    if not path.exists():
        raise BagError('There is no such file or folder. Check the path.')
    if path.name == 'metadata.yaml':
        path = path.parent
    if not path.is_dir():
        return [path], []
    listed = _listed_names(path / 'metadata.yaml')
    if listed and all((path / name).is_file() for name in listed):
        return [path / name for name in listed], []
    names = {file.name for file in path.iterdir() if file.is_file()}
    # Playing a compressed bag leaves its files unpacked beside it.
    names -= {f'{name}.zstd' for name in names}
    parts = sorted(
        (int(match['number'] or -1), match['stem'], match.string)
        for match in map(_PART.fullmatch, names)
        if match
    )
    if not parts:
        raise BagError(
            f'The folder has no .db3, .mcap or .bag file. For the bags in it, give {path}/*'
        )
    numbers = [number for number, _, _ in parts]
    one_recording = len({stem for _, stem, _ in parts}) == 1 and len(set(numbers)) == len(parts)
    if not (listed or one_recording or numbers == list(range(len(parts)))):
        raise BagError(f'The folder holds {len(parts)} separate bags. Give them as {path}/*')
    missing = [name for name in listed if name not in names] if len(listed) > len(parts) else []
    return [path / name for _, _, name in parts], missing


def _listed_names(metadata: Path) -> list[str]:
    try:
        loader = getattr(yaml, 'CSafeLoader', yaml.SafeLoader)
        information = yaml.load(metadata.read_bytes(), loader)['rosbag2_bagfile_information']
        return [Path(name).name for name in information['relative_file_paths']]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return []
