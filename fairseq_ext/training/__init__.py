"""The criterion, optimiser, schedule, arithmetic and validation scores."""
