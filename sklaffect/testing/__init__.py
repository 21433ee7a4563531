"""The checks that every estimator of ours passes, for plugin authors too."""

from sklaffect.testing._checks import check_component

__all__ = ["check_component"]
