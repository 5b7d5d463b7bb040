"""What measures share: tallies of rows, the threshold sweep, fits and closed-form intervals."""
