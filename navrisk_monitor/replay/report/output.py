"""The files of `navrisk replay --out`. They are made aside, and put in place together."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from navrisk_monitor.bags.writer import move_into_place
from navrisk_monitor.files import first_free
from navrisk_monitor.replay.events import scores, settings
from navrisk_monitor.replay.playing.job import Result
from navrisk_monitor.replay.report import conclusions
from navrisk_monitor.replay.report.page import REPORT, render, write_page

SUMMARY = 'summary.json'
_LONGEST_NAME = 50  # characters; of up to 4 bytes each, in a file name of 255
_ADDED = ('seconds', 'driving_seconds', 'alarm_seconds', 'error_seconds', 'blind_seconds', 'metres')


def file_stems(paths: Sequence[str]) -> list[str]:
    """A name for each bag's files, unique also where case does not count."""
    stems: dict[str, str] = {}
    for path in paths:
        name = re.sub(r'\.(db3|mcap|bag)(\.zstd|\.active)?$', '', Path(path).resolve().name)
        plain = re.sub(r'[^\w.-]+', '_', name).strip('.-')[-_LONGEST_NAME:] or 'bag'
        stem = first_free(plain, lambda x: x.casefold() in stems)
        stems[stem.casefold()] = stem
    return list(stems.values())


def summarize(results: Sequence[Result]) -> dict[str, Any]:
    """The contents of summary.json."""
    replayed = [result.summary for result in results if result.scores]
    scored = scores.total(result.scores for result in results if result.scores)
    return {
        'bags': [result.summary for result in results],
        'total': {
            'replayed': len(replayed),
            'refused': len(results) - len(replayed),
            'contacts_unknown': sum(not bag['contacts_from'] for bag in replayed),
            **{name: round(sum(bag[name] for bag in replayed), 1) for name in _ADDED},
            'scores': {name: score.summary() for name, score in scored.items()},
            'other_settings': settings.total(bag['other_settings'] for bag in replayed),
        },
    }


def publish(summary: dict[str, Any], results: Sequence[Result], scratch: Path, out: Path) -> None:
    """Add the report and the summary to the bags' files in `scratch`, and move all to `out`."""
    values = summary | {
        'conclusion': list(conclusions.of_replay(summary)),
        'cautions': list(conclusions.cautions(summary)),
    }
    write_page(scratch / REPORT, render('replay.html', values, [x.figures for x in results]))
    (scratch / SUMMARY).write_text(json.dumps(summary, indent=2, allow_nan=False) + '\n')
    names = [bag.get(key) for bag in summary['bags'] for key in ('timeline', 'alerts_bag')]
    for name in (*filter(None, names), REPORT, SUMMARY):
        move_into_place(scratch / name, out / name)
