"""Run the command as ``python -m hdlss``."""

import sys

from hdlss.cli.main import main

sys.exit(main())
