"""What the panes and screens share."""
