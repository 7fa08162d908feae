"""Results drawn as plotly figures, for the pages and the report alike."""
