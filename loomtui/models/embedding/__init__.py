"""Embedding models: local ONNX files, or anything that litellm reaches."""
