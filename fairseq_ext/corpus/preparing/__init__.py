"""From corpus folders to prepared data, in three streamed passes over the training text."""
