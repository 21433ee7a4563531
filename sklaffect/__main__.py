"""`python -m sklaffect`."""

from sklaffect.cli import run

if __name__ == "__main__":
    run()
