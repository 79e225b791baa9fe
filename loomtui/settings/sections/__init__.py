"""One module for each part of `config.toml`."""
