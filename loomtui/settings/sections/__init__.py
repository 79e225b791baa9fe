"""The tables of `config.toml`, as frozen structs.

Each module holds a few related tables, which subclass `Section` from `base.py`. A field's type and default are also its
validation. To add a table, define it here and add a field to `Config` in `settings/config.py`.
"""
