"""`python -m tools.python_calls` rewrites the table that the site's search reads."""

from opdoc.registry.python_api import CALLS
from tools.python_calls.tracing import table

CALLS.write_text(table(), encoding="utf-8")
