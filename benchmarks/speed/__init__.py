"""Markerscope beside its peers, in one run."""
