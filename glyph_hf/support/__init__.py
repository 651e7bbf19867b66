"""What every layer uses and none owns: options, progress, safe writing and linear algebra."""
