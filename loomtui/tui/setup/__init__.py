"""The first-run screen, which later changes the model."""
