"""The first-run screen, which is also where the user changes the model.

`screen.py` asks who the user is and which model to use, from the choices in `models/offers.py`. It tests the model
through `loom.models`, stores any API key as a secret, and writes the rest to `config.toml`.
"""
