"""Gene identifiers, the Gene Ontology and gene-set collections."""
