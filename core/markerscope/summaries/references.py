"""The two papers that Markerscope implements."""

HYKGENE = (
    "Wang Y, Makedon FS, Ford JC, Pearlman J (2005). HykGene: a hybrid approach for selecting "
    "marker genes for phenotype classification using microarray gene expression data. "
    "Bioinformatics 21(8):1530-1537. doi:10.1093/bioinformatics/bti192"
)
HUANG_AND_CHOW = (
    "Huang D, Chow TWS (2007). Identifying the biologically relevant gene categories based on "
    "gene expression and biological data: an example on prostate cancer. "
    "Bioinformatics 23(12):1503-1510. doi:10.1093/bioinformatics/btm141"
)
