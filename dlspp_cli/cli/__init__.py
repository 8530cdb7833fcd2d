"""The command line: one thin command a file. The only place that knows Typer or rich."""
