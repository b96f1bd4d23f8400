"""report.html: one page with no script, so its pictures are inline SVG."""
