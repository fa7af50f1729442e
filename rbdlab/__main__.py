"""`python -m rbdlab` is the `rbdlab` command."""

import sys

from rbdlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
