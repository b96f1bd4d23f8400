"""The user's CSV of the times at which the robot touched something."""

import csv
import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from navrisk_monitor.errors import ParameterError
from navrisk_monitor.replay.report.wording import listed

CONTACTS_FILE = 'contacts.csv'  # in a bag's folder, it gives the contacts of that bag
_TIME_COLUMN = re.compile(r'(contact[ _]?)?(time(stamp)?|t|seconds)([ _]?[(\[]?s(ec\w*)?[)\]]?)?')
_TIME = re.compile(r'(?:(?:(\d+):)?(\d+):)?\+?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)\s*s?')
_UNIX_TIMES = 1e8  # s; no bag is three years long
_NANOSECONDS = 1e17  # a Unix time above this is in ns


def read_contacts(
    path: Path, bags: Sequence[str], note: Callable[[str], object] = str
) -> list[list[float] | None]:
    """Each bag's times as written, or None for a bag that the file does not speak of.

    `note` is told of rows that are for none of the bags.
    """
    rows, delimiter = _read_rows(path)
    if not rows:
        raise ParameterError(f"{path} is empty. For no contacts, write the header 'time' alone.")
    header = next((i for i, (_, row) in enumerate(rows) if _time_column(row) is not None), None)
    names = ['time'] if header is None else [name.lower() for name in rows[header][1]]
    column = _time_column(names) or 0
    if 'bag' not in names and len(bags) > 1:
        raise ParameterError(f"{path} must say whose each time is. Add a column 'bag'.")
    contacts: list[list[float] | None] = [None if 'bag' in names else [] for _ in bags]
    strangers: dict[str, int] = {}
    index_of = functools.cache(
        functools.partial(_index_of, tuple(Path(x).absolute() for x in bags))
    )
    for line, row in rows if header is None else rows[header + 1 :]:
        if any(row[len(names) :]):
            raise ParameterError(
                f'{path}, line {line}, has more cells than there are columns. Start the file with '
                "a header such as 'time,bag', and write decimals with a point."
            )
        row += [''] * len(names)
        try:
            bag = index_of(row[names.index('bag')]) if 'bag' in names else 0
        except ParameterError as error:
            raise ParameterError(f'{path}, line {line}{error}') from None
        text = row[column] if delimiter == ',' else row[column].replace(',', '.')
        if not (match := _TIME.fullmatch(text)):
            raise ParameterError(
                f"{path}, line {line}: '{row[column][:40]}' is no time. Under a header 'time', "
                "write seconds since the bag's first message, as 12.5, or Unix time."
            )
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        if bag is None:
            strangers.setdefault(row[names.index('bag')], line)
        else:
            contacts[bag] = [*(contacts[bag] or []), hours * 3600 + minutes * 60 + seconds]
    if all(times is None for times in contacts) and len(rows) > 1:
        raise ParameterError(f"{path} names none of these bags. Put their names in column 'bag'.")
    if strangers:
        named = [f"'{name}' (line {line})" for name, line in strangers.items()]
        note(
            f'{path} has contacts for {listed(named, most=10)}, which is none of these bags. '
            'They are left out: check the spelling.'
        )
    return contacts


def since_start(times: Sequence[float], start: int) -> list[float]:
    """Rising times in seconds since the bag's first message, which came at `start` ns."""
    seconds = (time / 1e9 if time > _NANOSECONDS else time for time in times)
    return sorted(time - start / 1e9 if time > _UNIX_TIMES else time for time in seconds)


def _read_rows(path: Path) -> tuple[list[tuple[int, list[str]]], str]:
    try:
        lines = path.read_text(encoding='utf-8-sig').splitlines(keepends=True)
        found = []
        for delimiter in ',;\t':
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=False)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
            rows = [(line, row) for line, row in rows if any(row) and not row[0].startswith('#')]
            widths = [len(row) for _, row in rows if _time_column(row) is not None]
            found.append((widths[0] if widths else 0, rows, delimiter))
    except OSError as error:
        raise ParameterError(f'{path} cannot be read: {error.strerror}. Check the path.') from None
    except (UnicodeError, csv.Error):
        raise ParameterError(f'{path} is no CSV in UTF-8. Save it as "CSV UTF-8".') from None
    return max(found, key=lambda candidate: candidate[0])[1:]


def _time_column(row: Sequence[str]) -> int | None:
    return next((i for i, name in enumerate(row) if _TIME_COLUMN.fullmatch(name.lower())), None)


def _index_of(paths: Sequence[Path], name: str) -> int | None:
    """One file may serve a fleet, so a row of another bag is no fault."""
    if not name:
        raise ParameterError(", names no bag. Fill in column 'bag'.")
    ending = Path(name).parts
    whole = Path(name).absolute()
    matches = [index for index, bag in enumerate(paths) if bag == whole] or [
        index
        for index, bag in enumerate(paths)
        if ending in (bag.parts[-len(ending) :], (bag.stem,))
    ]
    if len(matches) > 1:
        raise ParameterError(f": '{name}' fits several bags. Give its path.")
    return matches[0] if matches else None
