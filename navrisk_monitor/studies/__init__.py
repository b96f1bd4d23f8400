"""The three papers' experiments. Each has `run`, `report` and `plot`."""
