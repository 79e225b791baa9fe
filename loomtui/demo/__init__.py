"""The fictional sample behind `loomtui demo`."""
