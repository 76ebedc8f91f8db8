"""`python -m tests.versions.corpus.write FOLDER PREFIX [GLOB]...` saves the sound models that FOLDER lacks."""

import fnmatch
import sys
from pathlib import Path

from tests.versions.corpus.sound import WRITERS

if __name__ == "__main__":
    folder, prefix, *patterns = sys.argv[1:]
    for name, write in WRITERS.items():
        path = Path(folder, prefix + name)
        if not path.exists() and any(fnmatch.fnmatch(name, pattern) for pattern in patterns or "*"):
            write(path)
