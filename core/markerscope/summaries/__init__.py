"""Results in words and display tables, for the pages, the report and the command line alike."""
