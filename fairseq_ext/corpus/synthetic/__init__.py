"""Training pairs made from text in the target language alone."""
