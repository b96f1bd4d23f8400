"""Events, metrics and the tuning of thresholds, as pure functions of arrays."""
