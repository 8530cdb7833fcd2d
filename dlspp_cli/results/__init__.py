"""What each command found. A result gives its own tables, record and page, to the command line and to Python alike."""
