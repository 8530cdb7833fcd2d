"""What goes with a batch's outcome, and forecasts of it."""
