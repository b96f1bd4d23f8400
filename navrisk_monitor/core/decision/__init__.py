"""From a forecast to a level: the checks, the thresholds and the hold."""
