"""A sample of the input → a `Layout`. All guessing about tables is here."""
