"""Wire protocols. Each only translates to and from the one session core."""
