"""`--thorough`: running generated inputs, judging them, and making each finding worth reading."""
