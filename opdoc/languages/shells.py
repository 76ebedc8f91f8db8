"""The shells for which commands are shown."""

from typing import Literal

Shell = Literal["sh", "powershell"]

# The first command of any language that calls TensorFlow's C library.
EXPORT_LIBRARY: dict[Shell, str] = {
    "sh": 'export TENSORFLOW_LIBRARY="$(opdoc library-path)"',
    "powershell": "$env:TENSORFLOW_LIBRARY = opdoc library-path",
}
