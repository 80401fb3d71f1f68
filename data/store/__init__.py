"""The workspace, its datasets and their manifests."""
