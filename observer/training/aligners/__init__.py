"""Ways to find when each word of an utterance is spoken, which is what a head is taught."""
