"""Config, paths, the keyring and the clock."""
