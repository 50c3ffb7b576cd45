"""Search, ensembles, the model folder and the translator. None of it loads fairseq."""
