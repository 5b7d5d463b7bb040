"""Model-evaluation reports in which R checks every number that Python computes."""
