"""What every job needs while it runs: errors, notes, checks of settings, limits, progress and threads."""
