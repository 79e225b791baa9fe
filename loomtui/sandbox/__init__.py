"""Runs strategies in confined worker processes: the catalog, the pool and the host's end of the wire."""
