"""From results to HTML pages."""
