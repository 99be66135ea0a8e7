"""Run every speed benchmark: ``python benchmarks/speed.py [PATTERN]``."""

import subprocess
import sys
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("speed_*.py")):
    print(f"\n## {script.name}\n", flush=True)
    subprocess.run([sys.executable, script, *sys.argv[1:]], check=True)
