"""When each part of the text is spoken, and all that is read from that."""
