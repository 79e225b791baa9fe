"""Hands work to outside agents over the Agent Client Protocol."""
