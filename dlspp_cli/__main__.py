"""`python -m dlspp_cli`."""

from dlspp_cli.cli.main import main

main()
