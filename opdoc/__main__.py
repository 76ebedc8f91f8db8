import sys

# `python -m` puts the working folder first on the path, and a downloaded model's folder may hold a click.py.
if not sys.flags.safe_path:
    del sys.path[0]

from opdoc.cli import main

main()
