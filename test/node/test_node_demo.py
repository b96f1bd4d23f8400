"""`make demo`, as a newcomer sees it."""

import re
import subprocess
import sys


def test_demo_shows_each_level_and_leaves_a_bag_that_replays(tmp_path):
    demo = [sys.executable, '-m', 'navrisk_monitor.demo']
    printed = subprocess.check_output(demo, cwd=tmp_path, text=True, timeout=300)
    assert re.search(r' OK .* WARN .* ERROR .*before the contact.* STALE .*scan', printed, re.S)
    hint = printed.splitlines()[-1].split()
    replay = [sys.executable, '-m', 'navrisk_monitor', *hint[1:]]
    subprocess.run(replay, cwd=tmp_path, check=True, timeout=300)
    assert (tmp_path / 'demo_report/report.html').is_file()
