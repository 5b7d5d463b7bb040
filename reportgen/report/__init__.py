"""From a result and its figures to blocks, and from blocks to files."""
