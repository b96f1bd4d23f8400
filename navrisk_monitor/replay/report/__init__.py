"""What replay writes: the page, the summary, the timelines and the alerts."""
