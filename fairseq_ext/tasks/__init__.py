"""The task `multilingual_concat`: configuration and wiring."""
