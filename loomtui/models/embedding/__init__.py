"""Embedding models: local ONNX files, or anything that litellm reaches.

`embedder.py` says what recall needs of one, and `choice.py` decides which kind the config means. `local.py` runs an
ONNX model, whose files `files.py` finds or fetches. `served.py` calls a model through litellm.
"""
