# Predicted against observed, part by part, with each part's interval and test.

# Ranges end at `high`, and each starts above the end of the one before.
rows_by_range <- function(values, high) {
  range <- findInterval(values, high, left.open = TRUE) + 1
  unname(split(seq_along(values), as_classes(range, length(high))))
}

lines_as_columns <- function(lines) as.list(as.data.frame(do.call(rbind, lines)))

# A line for each range. Where a sample has no row in a range, its line is undefined.
table_by_range <- function(values, high, line_of) {
  members <- rows_by_range(values, high)
  has_rows <- lengths(members) > 0
  columns <- lines_as_columns(lapply(members[has_rows], line_of))
  lapply(columns, function(column) column[match(seq_along(high), which(has_rows))])
}

# The design of some rows. A unit is a cluster, or else a case: a row that counts three is three.
design_of_rows <- function(view, rows) {
  count <- view$count[rows] %||% rep(1, length(rows))
  cluster <- view$column("cluster")[rows]
  list(
    mass = view$mass[rows], count = count, cluster = cluster, cases = sum(count),
    units = if (is.null(cluster)) sum(count) else length(unique(cluster))
  )
}

mean_in_design <- function(design, x) sum(design$mass * x) / sum(design$mass)

# The linearised covariance of the columns' means.
covariance_in_design <- function(design, x, means) {
  of_row <- design$mass * sweep(x, 2, means) / sum(design$mass)
  totals <- if (is.null(design$cluster)) of_row / sqrt(design$count) else rowsum(of_row, design$cluster)
  crossprod(totals) * design$units / (design$units - 1)
}

variance_in_design <- function(design, x) drop(covariance_in_design(design, matrix(x), mean_in_design(design, x)))

# Kish's size of the units.
even_units_in_design <- function(design) {
  share <- design$mass / sum(design$mass)
  1 / sum(if (is.null(design$cluster)) share^2 / design$count else rowsum(share, design$cluster)^2)
}

untested <- c(lower = NA_real_, upper = NA_real_, p_value = NA_real_)

t_test_in_design <- function(design, x, confidence) {
  if (design$units < 2) return(untested)
  centre <- mean_in_design(design, x)
  error <- sqrt(variance_in_design(design, x))
  if (!isTRUE(error > 1e-12 * abs(centre))) return(untested)
  reach <- stats::qt((1 + confidence) / 2, design$units - 1) * error
  p_value <- 2 * stats::pt(-abs(centre / error), design$units - 1)
  c(lower = centre - reach, upper = centre + reach, p_value = p_value)
}

# Korn and Graubard's (1998) effective number of cases.
size_in_design <- function(design, happened, confidence) {
  if (design$units < 2) return(1)
  share <- mean_in_design(design, happened)
  tail <- (1 - confidence) / 2
  n <- design$cases
  if (share > 0 && share < 1) {
    n <- min(n, share * (1 - share) / variance_in_design(design, happened) * n / (n - 1))
  }
  n * (stats::qt(tail, design$cases - 1) / stats::qt(tail, design$units - 1))^2
}

# The exact binomial method on that number.
binomial_test_in_design <- function(design, happened, expected, confidence) {
  if (design$units < 2) return(untested)
  share <- mean_in_design(design, happened)
  exact_binomial(share, size_in_design(design, happened, confidence), expected, confidence)
}

exact_binomial <- function(share, n, expected, confidence) {
  tail <- (1 - confidence) / 2
  x <- n * share
  at_least <- if (share > 0) stats::pbeta(expected, x, n - x + 1) else 1
  at_most <- if (share < 1) stats::pbeta(expected, x + 1, n - x, lower.tail = FALSE) else 1
  c(
    lower = stats::qbeta(tail, x, n - x + 1), upper = stats::qbeta(1 - tail, x + 1, n - x),
    p_value = min(1, 2 * at_least, 2 * at_most)
  )
}

# How the variance of an amount grows with its mean: as the family says, or as a normal likelihood prefers.
power_of_variance <- function(view, error, mu) {
  if (!is.null(view$settings$variance_power)) return(as.double(view$settings$variance_power))
  candidates <- if (any(observed(view) == 0)) 0:1 else 0:3
  deviances <- vapply(candidates, function(power) {
    log(mean_of(view, error^2 / mu^power)) + mean_of(view, log(mu^power))
  }, 0)
  candidates[which.min(deviances)][1]
}

# The adjusted Wald test that all the means are 0.
wald_test_in_design <- function(design, means, covariance) {
  freedom <- design$units - length(means)
  f <- stats::mahalanobis(means, FALSE, covariance) / length(means) * freedom / (design$units - 1)
  stats::pf(f, length(means), freedom, lower.tail = FALSE)
}

# Pearson's residuals against Legendre polynomials in the position of the prediction, net of a bias that all rows share.
shape_p_value <- function(view, edges) {
  design <- design_of_rows(view, seq_along(view$mass))
  degree <- min(3, length(edges) - 1)
  if (degree < 1 || design$units <= degree || all(point(view) == point(view)[1])) return(NA_real_)
  x <- stats::approx(edges, seq(-1, 1, length.out = length(edges)), point(view), rule = 2)$y
  legendre <- cbind(x, (3 * x^2 - 1) / 2, (5 * x^3 - 3 * x) / 2)[, seq_len(degree), drop = FALSE]
  largest <- max(abs(range(observed(view), point(view))))
  mu <- point(view) / largest
  pearson <- residual(view) / largest
  shared <- rep(1, length(mu))
  if (all(point(view) > 0) && all(observed(view) >= 0)) {
    spread <- sqrt(mu^power_of_variance(view, pearson, mu))
    pearson <- pearson / spread
    shared <- mu / spread
  }
  if (!all(is.finite(shared))) return(NA_real_)
  net <- as.matrix(stats::lm.wfit(cbind(shared), legendre, design$mass)$residuals)
  means <- colSums(design$mass * net * pearson) / view$total
  robust <- covariance_in_design(design, net * pearson, means)
  if (!all(is.finite(robust))) return(NA_real_)
  sizes <- svd(robust)$d
  if (!(max(sizes) < 1e6 * min(sizes))) return(NA_real_)
  dispersion <- sum(design$mass * pearson^2) / design$cases
  classical <- dispersion * crossprod(sqrt(design$mass) * net) / view$total^2
  max(wald_test_in_design(design, means, robust), wald_test_in_design(design, means, classical))
}

errors_in_ranges <- function(view, high) {
  error <- -residual(view)
  table_by_range(point(view), high, function(rows) {
    design <- design_of_rows(view, rows)
    overshoot <- error[rows]
    c(
      cases = sum(design$mass), even_units = even_units_in_design(design),
      observed = mean_in_design(design, observed(view)[rows]),
      mae = mean_in_design(design, abs(overshoot)), bias = mean_in_design(design, overshoot),
      t_test_in_design(design, overshoot, view$settings$confidence)
    )
  })
}

series_error_by_prediction <- function(view, places, at) {
  of_shape <- shape_p_value(view, unique(c(places$low[1], places$high)))
  c(errors_in_ranges(view, places$high), list(shape_p_value = rep(of_shape, length(places$high))))
}

series_error_by_narrow_range <- function(view, places, at) errors_in_ranges(view, places$high)

calibration_of_rows <- function(view, rows, p, happened) {
  design <- design_of_rows(view, rows)
  predicted <- mean_in_design(design, p[rows])
  c(
    cases = sum(design$mass), predicted = predicted,
    observed = mean_in_design(design, happened[rows]),
    binomial_test_in_design(design, happened[rows], predicted, view$settings$confidence)
  )
}

series_calibration_by_range <- function(view, places, at) {
  if (!is.null(view[["followed"]])) return(calibration_of_risk_groups(view$followed, places$high))
  x <- forecasts(view)
  table_by_range(x$p, places$high, function(rows) calibration_of_rows(view, rows, x$p, x$came_true))
}

series_calibration_by_class <- function(view, places, at) {
  lines_as_columns(lapply(places$label + 1, function(class) {
    calibration_of_rows(view, seq_along(view$truth), class_scores(view)[, class], view$truth == class)
  }))
}
