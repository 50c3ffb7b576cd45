"""Our networks as fairseq models, and their presets."""
