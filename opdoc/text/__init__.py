"""Text that belongs to no one language: Markdown, TeX, doc comments, identifiers, and types and defaults in words."""
