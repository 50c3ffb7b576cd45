"""From the files that users have to a corpus folder."""
