#!/usr/bin/env python
from persense_site.cli import main

if __name__ == "__main__":
    main()
