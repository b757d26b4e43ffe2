"""Run derive from a checkout: `python cli.py verify all`."""

from derive.cli import main

if __name__ == "__main__":
    main()
