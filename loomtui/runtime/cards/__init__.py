"""Cards: how they are made, kept true and ruled on."""
