"""Print every speed table, or only those named: `python -m benchmarks.speed [TABLE]...`."""

import os
import platform
import sys
from importlib import import_module

if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or ("browser", "commands", "scaling", "overhead", "real", "race", "long_scan"):
        import_module(f"benchmarks.{name}").main()
