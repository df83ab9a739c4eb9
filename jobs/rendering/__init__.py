"""Making video: the rendered sample broadcast, and altered copies of clips."""
