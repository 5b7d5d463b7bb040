"""What the user asked for, validated."""

from reportgen.options.declared import Options
from reportgen.options.parsing import flag_of, parse_options, suggestion

__all__ = ["Options", "flag_of", "parse_options", "suggestion"]
