"""Networks for pictures of any size: the `graph`, its operations and losses, and its `trainer`."""
