"""One thread that owns the device and advances all sessions as one batch."""
