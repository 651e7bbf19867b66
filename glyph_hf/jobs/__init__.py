"""Each thing that a user does, such as `train` or `adapt`, from its options to its result."""
