"""The `fairseq-ext` command: one thin file a subcommand, which imports late."""
