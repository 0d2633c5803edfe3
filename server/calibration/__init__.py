"""Making a head for a voice: record it, train on the recording, and install what passes."""
