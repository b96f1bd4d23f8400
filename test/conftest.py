"""What tests of several parts share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from navrisk_monitor.cli.main import main

settings.register_profile('seeded', derandomize=True, deadline=None, database=None)
settings.load_profile('seeded')


@pytest.fixture(scope='session')
def public_data():
    folder = Path(os.environ.get('NAVRISK_DATA', Path(__file__).parents[2] / 'shared/data'))
    if not folder.is_dir():
        pytest.skip('The public test data is absent. Name its folder in NAVRISK_DATA.')
    return folder


@pytest.fixture
def navrisk(capsys):
    """Runs the command in this process. Returns its exit status and all that it printed."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as end:
            status = end.code
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run
