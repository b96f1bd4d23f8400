"""Samples as an MCAP bag."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from navrisk_monitor.bags.writer import message_factory, writing_bag
from navrisk_monitor.core.samples import Mount, Reading, Sample
from navrisk_monitor.sim.messages import Messages

EPOCH = 1_700_000_000  # s; a stamp of 0 means none, so the clock may not start there


def write_bag(
    path: Path, samples: Iterable[Sample], files: Mapping[str, str] | None = None
) -> None:
    """Write the bag folder `path`, with the text `files` in it, whole or not at all."""
    messages = Messages(message_factory(), EPOCH)
    mounts: dict[str, Mount] = {}
    with writing_bag(path) as bag:
        for sample in samples:
            now = messages.nanoseconds(sample.time)
            if isinstance(sample, Reading) and mounts.get(sample.source) != sample.mount:
                mounts[sample.source] = sample.mount
                bag.write('tf_static', messages.mounts(sample.time, mounts), now)
            bag.write(*messages.convert(sample), now)
        for name, text in (files or {}).items():
            (bag.folder / name).write_text(text, encoding='utf-8')
