"""`python -m indep16`."""

import sys

from indep16.cli import main

sys.exit(main())
