"""The run loop that every objective shares: checkpoints, devices and several processes."""
