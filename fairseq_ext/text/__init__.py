"""Strings: languages, cleaning, tokenising, casing, scripts, subwords, the saved pipeline."""
