"""The Sphinx project of the reference site. `opdoc site` builds it, and so does `sphinx-build site DIR`."""

extensions = ["opdoc.docs.site_extension"]

html_theme = "theme"
html_theme_path = ["."]
html_copy_source = False
html_domain_indices = False
html_permalinks = False
html_use_index = False

language = "en"
nitpicky = True
smartquotes = False
