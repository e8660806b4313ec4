"""Runs one part on the data folder in its environment, and prints the measures as lines of JSON."""

import json
import sys
from importlib import import_module

import django

if __name__ == "__main__":
    part, people, seed = sys.argv[1:]
    django.setup()
    module = "server" if part in ("starting", "refresh", "trickle") else part
    measure = getattr(import_module(f"benchmarks.width.{module}"), f"measure_{part}")
    for one in measure(int(people), int(seed)):
        print(json.dumps(one), flush=True)
