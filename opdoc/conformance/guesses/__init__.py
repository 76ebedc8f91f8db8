"""Running the cases that are guessed from a schema: finding one that works, and saying no more than it shows."""
