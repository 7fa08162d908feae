"""A study: its readers, checks and value scale."""
