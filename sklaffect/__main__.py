"""`python -m sklaffect`."""

from sklaffect.cli import main

if __name__ == "__main__":
    main()
