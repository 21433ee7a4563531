"""Model files that are versioned, written atomically, and run no code when they are opened."""

from sklaffect.persistence._files import load, save

__all__ = ["load", "save"]
