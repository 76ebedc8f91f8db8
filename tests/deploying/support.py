PRODUCTS = {"csharp": "[[13, 24]]", "java": "[[19.0, 22.0], [43.0, 50.0]]"}  # What each sample prints.
LANGUAGES = list(PRODUCTS)
