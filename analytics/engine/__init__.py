"""What knows nothing of transit: the shape of an analysis, the cache, sharded jobs, redaction."""
