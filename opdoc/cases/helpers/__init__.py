"""Ways of building graphs that several families share."""
