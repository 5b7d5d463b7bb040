"""The Python interface: a thin facade over the stages, like the command line."""

from reportgen.api.evaluation import Evaluation, load
from reportgen.api.running import evaluate

__all__ = ["Evaluation", "evaluate", "load"]
