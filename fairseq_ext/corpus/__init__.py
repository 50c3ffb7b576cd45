"""Files: reading, importing, filtering, preparing, manifests."""
