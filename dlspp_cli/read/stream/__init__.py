"""Rows that arrive one at a time on standard input."""
