"""Runs each benchmark module in a process of its own, so that none inherits another's memory or warm caches."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
available = [path.stem for path in sorted(FOLDER.glob("[a-z]*.py")) if "\ndef main(" in path.read_text()]
failed = False
for name in sys.argv[1:] or [name for name in available if name != "million"]:  # Its store takes half an hour.
    if name not in available:
        sys.exit(f"No benchmark is called {name}. Choose from: {', '.join(available)}.")
    print(f"\n== {name}", flush=True)
    code = f"from tests.bench.{name} import main\nif __name__ == '__main__': main()"
    failed |= subprocess.run([sys.executable, "-c", code]).returncode != 0
sys.exit(failed)
