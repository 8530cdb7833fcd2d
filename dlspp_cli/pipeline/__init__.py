"""The stages joined into results, for the command line and the Python interface alike."""
