import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of `config.toml`. An unknown key is an error, so that a typo cannot pass for a setting."""
