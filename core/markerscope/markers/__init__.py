"""Marker genes by HykGene (Wang et al. 2005), and their validation."""
