"""fairseq datasets and dictionaries over prepared data."""
