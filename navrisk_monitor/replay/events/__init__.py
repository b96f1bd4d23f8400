"""What happened in a recording, and how well it was warned of."""
