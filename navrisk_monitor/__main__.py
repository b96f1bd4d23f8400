"""`python -m navrisk_monitor` is `navrisk`."""

import sys

from navrisk_monitor.cli.main import main

sys.exit(main())
