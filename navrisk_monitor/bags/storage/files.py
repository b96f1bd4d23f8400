"""Which files make up a bag."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import yaml

from navrisk_monitor.bags.storage.records import BagError

# From Lyrical on, the number comes first, and each file has the date at which it began.
_DATED = re.compile(
    r'(?P<number>\d+)_(?P<stem>.*)_\d{4}(_\d\d){2}-\d\d(_\d\d){2}\.(db3|mcap)(\.zstd)?'
)
_PLAIN = re.compile(r'(?P<stem>[^.].*?)(_(?P<number>\d+))?\.(db3|mcap|bag)(\.zstd|\.active)?')


class _Part(NamedTuple):
    number: int  # -1 if it has none
    stem: str
    name: str


def find_files(path: Path) -> tuple[list[Path], list[str]]:
    """The bag's files in order, and the names of those that its metadata lists in vain."""
    if not path.exists():
        raise BagError('There is no such file or folder. Check the path.')
    if path.name == 'metadata.yaml':
        path = path.parent
    if not path.is_dir():
        return [path], []
    listed = _listed_names(path / 'metadata.yaml')
    names = {file.name for file in path.iterdir() if file.is_file()}
    # Playing a compressed bag leaves its files unpacked beside it.
    parts = _parts(names - {f'{name}.zstd' for name in names})
    if listed and names.issuperset(listed):
        return [path / name for name in listed + _later(parts, _parts(listed))], []
    if not parts:
        raise BagError(
            f'The folder has no .db3, .mcap or .bag file. For the bags in it, give {path}/*'
        )
    numbers = [part.number for part in parts]
    one_recording = len({part.stem for part in parts}) == 1 and len(set(numbers)) == len(parts)
    if not (listed or one_recording or numbers == list(range(len(parts)))):
        raise BagError(f'The folder holds {len(parts)} separate bags. Give them as {path}/*')
    missing = [name for name in listed if name not in names] if len(listed) > len(parts) else []
    return [path / part.name for part in parts], missing


def _parts(names: Iterable[str]) -> list[_Part]:
    matches = (_DATED.fullmatch(name) or _PLAIN.fullmatch(name) for name in names)
    return sorted(_Part(int(x['number'] or -1), x['stem'], x.string) for x in matches if x)


def _later(parts: list[_Part], listed: list[_Part]) -> list[str]:
    """The files that came after the metadata was written, or that a cut took from its list."""
    if not listed or listed[-1].number < 0:
        return []
    return [x.name for x in parts if x.stem == listed[-1].stem and x.number > listed[-1].number]


def _listed_names(metadata: Path) -> list[str]:
    try:
        information = yaml.safe_load(metadata.read_bytes())['rosbag2_bagfile_information']
        return [Path(name).name for name in information['relative_file_paths']]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return []
