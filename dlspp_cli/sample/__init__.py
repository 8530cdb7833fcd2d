"""Made-up data to learn on: a simulated fed-batch fermenter, whose phases are known."""
