"""From validated predictions to a result, in Python alone."""

from reportgen.engine.evaluation import compute

__all__ = ["compute"]
