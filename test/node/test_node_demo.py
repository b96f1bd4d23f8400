"""`make demo`, as a newcomer sees it."""

import re
import subprocess
import sys


def test_demo_shows_each_level_and_ends_with_an_incident_that_replays(tmp_path):
    demo = [sys.executable, '-m', 'navrisk_monitor.demo']
    printed = subprocess.check_output(demo, cwd=tmp_path, text=True, timeout=300)
    assert re.search(r' OK .* WARN .* ERROR .*before the contact.* STALE .*scan', printed, re.S)
    hint = printed.splitlines()[-1].split()
    replay = [sys.executable, '-m', 'navrisk_monitor', *hint[1:]]
    subprocess.run(replay, cwd=tmp_path, check=True, timeout=300)
    assert 'demo_incidents' in hint[2]
    assert 'ahead of 1 of 1 contact' in (tmp_path / 'demo_report/report.html').read_text()
    assert (tmp_path / 'demo_bag/metadata.yaml').is_file()
