"""The one skorch base class, and its parts."""
