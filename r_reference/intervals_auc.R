# Intervals of the AUC, and DeLong's paired test, as docs/intervals.md defines them.

NO_VARIANCE <- 1e-24

# The effective sizes of the positives and of the negatives.
class_sizes <- function(view, positive) {
  size <- function(rows) sum(view$mass[rows])^2 / sum(squared_mass(view)[rows])
  c(size(positive), size(!positive))
}

is_positive <- function(view, at) view$truth == (at %||% 2)

# For each row, in file order, the share of the other class that it is ranked rightly against.
placements <- function(ranking) {
  sweep <- score_sweep(ranking)
  of_positive <- (sweep$tn + sweep$negatives / 2) / sum(sweep$negatives)
  of_negative <- (sweep$tp - sweep$positives / 2) / sum(sweep$positives)
  placement <- of_negative[sweep$run]
  placement[ranking$positive] <- of_positive[sweep$run[ranking$positive]]
  replace(placement, ranking$rows, placement)
}

placement_variance <- function(view, positive, placement, sizes) {
  spread <- function(rows) {
    mass <- view$mass[rows]
    deviation <- placement[rows] - sum(mass * placement[rows]) / sum(mass)
    sum(mass * deviation^2) / sum(mass)
  }
  spread(positive) / (sizes[1] - 1) + spread(!positive) / (sizes[2] - 1)
}

# pROC takes no weights, and is too slow to call for each of many classes.
suits_proc <- function(view) view$is_binary && is.null(view$case_weights)

# The effective sizes, and DeLong's variance.
auc_precision <- function(view, at) {
  cached(view, paste("auc_precision", at), {
    positive <- is_positive(view, at)
    sizes <- class_sizes(view, positive)
    variance <- if (!all(at_least(sizes, 2))) {
      NA_real_
    } else if (suits_proc(view)) {
      pROC::var(proc_curve(ranking(view)), method = "delong")
    } else {
      placement_variance(view, positive, placements(ranking(view, at)), sizes)
    }
    list(sizes = sizes, variance = variance)
  })
}

hanley_mcneil <- function(theta, sizes) {
  shape <- (1 - theta) / (2 - theta) + theta / (1 + theta)
  theta * (1 - theta) * (1 + (mean(sizes) - 1) * shape) / prod(sizes)
}

variance_factor <- function(auc, precision) {
  if (is.na(precision$variance) || min(auc, 1 - auc) <= 1e-12) return(1)
  ratio <- precision$variance / hanley_mcneil(auc, precision$sizes)
  evidence <- 4 * auc * (1 - auc) * min(precision$sizes)
  max(ratio, (evidence * ratio + 10) / (evidence + 10))
}

# Bisects both ends at once. An AUC of 0 or 1 is itself a root, which would stop a root finder.
auc_score_interval <- function(auc, precision, z) {
  scale <- z^2 * variance_factor(auc, precision)
  inside <- c(auc, auc)
  outside <- c(0, 1)
  for (halving in 1:50) {
    middle <- (inside + outside) / 2
    is_inside <- (auc - middle)^2 <= scale * hanley_mcneil(middle, precision$sizes)
    inside[is_inside] <- middle[is_inside]
    outside[!is_inside] <- middle[!is_inside]
  }
  inside
}

uses_delong <- function(view) view$settings$auc_interval == "delong"

auc_rule <- function(view, at, value) {
  precision <- auc_precision(view, at)
  if (uses_delong(view)) return(cut_to(around(value, z_of(view) * sqrt(precision$variance)), 0, 1))
  auc_score_interval(cut_to(value, 0, 1), precision, z_of(view))
}

# Paired differences -----------------------------------------------------------------------------

difference_variance <- function(view, versus, at) {
  precision <- auc_precision(view, at)
  if (is.na(precision$variance)) return(NA_real_)
  gaps <- placements(ranking(view, at)) - placements(ranking(versus, at))
  placement_variance(view, is_positive(view, at), gaps, precision$sizes)
}

# pROC subtracts the covariance from the variances, which leaves no digits when two models
# rank almost alike.
delong_p_value <- function(view, versus, at, difference, variance) {
  if (!isTRUE(variance > NO_VARIANCE)) return(NA_real_)
  if (suits_proc(view) && variance > 1e-4 * auc_precision(view, at)$variance) {
    curves <- lapply(list(view, versus), function(model) proc_curve(ranking(model)))
    return(pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)$p.value)
  }
  2 * stats::pnorm(-abs(difference) / sqrt(variance))
}

joined_reach <- function(view, versus, at, variance) {
  distances <- function(model) {
    auc <- as.double(measure_roc_auc(model, at))
    abs(auc_rule(model, at, auc) - auc)
  }
  a <- distances(view)
  b <- rev(distances(versus))
  own <- c(auc_precision(view, at)$variance, auc_precision(versus, at)$variance)
  r <- if (isTRUE(all(own > NO_VARIANCE))) (sum(own) - variance) / (2 * sqrt(prod(own))) else 0
  fewest <- min(auc_precision(view, at)$sizes)
  sqrt(a^2 + b^2 - 2 * r * fewest / (fewest + 2) * a * b)
}

# Paired rules take both views, and return the two bounds and the p-value.
auc_difference_rule <- function(view, versus, at) {
  cached(view, paste("auc_difference", versus$model_index, at), {
    difference <- as.double(measure_roc_auc(view, at) - measure_roc_auc(versus, at))
    variance <- difference_variance(view, versus, at)
    reach <- if (uses_delong(view)) {
      z_of(view) * sqrt(variance)
    } else {
      joined_reach(view, versus, at, variance)
    }
    p_value <- delong_p_value(view, versus, at, difference, variance)
    c(cut_to(around(difference, reach), -1, 1), p_value)
  })
}

gini_difference_rule <- function(view, versus, at) {
  c(2, 2, 1) * auc_difference_rule(view, versus, at)
}
