# The ggplot2 twins of the report's figures, drawn from R's own numbers.

SCATTER_ROWS <- 1500
DENSITY_BINS <- 50
LEGEND_CHARACTERS <- 24

reference_figure <- function(job, request) without_jit(figure_in_languages(job, request))

figure_in_languages <- function(job, request) {
  views <- lapply(request$models, view_of, job = job)
  parts <- function_named("figure_", request$name)(views, unlist(request$classes))
  # A figure may bring scales of its own, and ggplot2 says so each time.
  plot <- suppressMessages(cached(job, "empty plot", plot_of(9) + axes_in(PLAIN_WORDS)) + parts)
  # Laid out once, and only when the first SVG device is open, since that measures the text.
  delayedAssign("layout", ggplot2::ggplotGrob(plot))
  lapply(request$languages, function(language) {
    svg <- suppressWarnings(as_svg(translated(layout, language), width = 3.4, height = 3.3))
    if (request$name == "observed_predicted") merge_dots(svg) else svg
  })
}

# Curves -----------------------------------------------------------------------------------------

# Cuts the curve into stretches of equal length and keeps both ends of each, so every long
# segment keeps its corners.
thinned <- function(x, y, points) {
  if (length(x) <= points) return(xy(x, y))
  travelled <- cumsum(c(0, abs(diff(x)) / (diff(range(x)) + .Machine$double.xmin) + abs(diff(y))))
  stretch <- floor(travelled / travelled[length(x)] * points / 2)
  ends <- which(diff(stretch) > 0)
  kept <- sort(unique(c(1, ends, ends + 1, length(x))))
  xy(x[kept], y[kept])
}

points_each <- function(n_curves) max(40, min(400, 1400 %/% n_curves))

# Labels that would read the same after cutting end in their position.
legend_labels <- function(labels) {
  shorten <- function(text, n) {
    # In the middle, since long names tend to differ at one end.
    ends <- paste0(substr(text, 1, n %/% 2 - 1), "\u2026", substring(text, nchar(text) - n %/% 2 + 1))
    ifelse(nchar(text) > n, ends, text)
  }
  labels <- gsub("[[:cntrl:]]", " ", labels)
  short <- shorten(labels, LEGEND_CHARACTERS)
  position <- sprintf(" (%d)", seq_along(labels))
  numbered <- paste0(shorten(labels, LEGEND_CHARACTERS - nchar(position)), position)
  ifelse(short %in% short[duplicated(short)], numbered, short)
}

# `curves` holds one table of points for each label; NULL where the curve is undefined.
curve_layers <- function(curves, labels, geom = ggplot2::geom_path, ...) {
  keys <- as.character(seq_along(curves))
  points <- do.call(rbind, Map(function(curve, key) {
    if (!is.null(curve)) cbind(curve, key = key)
  }, curves, keys))
  if (is.null(points)) return(NULL)
  labels <- legend_labels(labels)
  columns <- min(length(labels), max(1, 62 %/% (max(nchar(labels, "width")) + 7)))
  legend <- if (length(curves) > 1) ggplot2::guide_legend(ncol = columns, byrow = TRUE) else "none"
  scale <- function(aesthetic, values) {
    ggplot2::scale_discrete_manual(
      aesthetic, values = values, limits = keys, labels = labels, guide = legend
    )
  }
  # Past the palette, line types shift by one, so that each pair of colour and type is new.
  index <- seq_along(curves) - 1
  list(
    geom(by_key(), data = points, linewidth = 0.6, ...),
    scale("colour", colours_for(curves)),
    scale("linetype", LINE_TYPES[(index + index %/% length(COLOURS)) %% length(LINE_TYPES) + 1]),
    ggplot2::theme(
      legend.key.height = grid::unit(8, "pt"), legend.key.width = grid::unit(18, "pt"),
      legend.key.spacing.y = grid::unit(1, "pt"), legend.margin = ggplot2::margin(),
      legend.box.spacing = grid::unit(4, "pt"), legend.location = "plot"
    )
  )
}

colours_for <- function(curves) rep_len(COLOURS, length(curves))

model_names <- function(views) vapply(views, function(view) as.character(view$model$name), "")

class_names <- function(view, classes) as.character(unlist(view$settings$classes)[classes])

# ROC and PR -------------------------------------------------------------------------------------

roc_line <- function(ranking, n_curves) {
  if (!ranking$has_both) return(NULL)
  thinned(roc_points(ranking)$fpr, roc_points(ranking)$tpr, points_each(n_curves))
}

roc_layers <- function(curves, labels) {
  list(reference_line(xy(0:1, 0:1), linewidth = 0.4), curve_layers(curves, labels), unit_square())
}

# Where each model's predicted classes lie, whether they come from a threshold or from the file.
# `place` turns the four cells into a point, which is left out when it is undefined.
operating_points <- function(views, place) {
  points <- do.call(rbind, lapply(views, function(view) place(cells(view))))
  defined <- stats::complete.cases(points)
  if (!any(defined)) return(NULL)
  ggplot2::geom_point(data = points[defined, ], colour = colours_for(views)[defined], size = 2)
}

figure_roc <- function(views, classes) {
  curves <- lapply(views, function(view) roc_line(ranking(view), length(views)))
  list(
    roc_layers(curves, model_names(views)),
    operating_points(views, function(x) xy(x$fp / (x$fp + x$tn), recall_of(x)))
  )
}

figure_roc_classes <- function(views, classes) {
  view <- views[[1]]
  curves <- lapply(classes, function(class) roc_line(ranking(view, class), length(classes)))
  roc_layers(curves, class_names(view, classes))
}

# Steps draw two points for each one that is kept.
pr_line <- function(ranking, n_curves) {
  if (!ranking$has_positives) return(NULL)
  thinned(pr_points(ranking)$recall, pr_points(ranking)$precision, points_each(2 * n_curves))
}

pr_layers <- function(curves, labels, prevalence, colour) {
  list(
    ggplot2::geom_hline(
      yintercept = prevalence, colour = colour, linetype = "dashed", linewidth = 0.3
    ),
    curve_layers(curves, labels, ggplot2::geom_step, direction = "vh"),
    ggplot2::geom_blank(data = xy(0:1, 0:1)),
    unit_axes()
  )
}

figure_pr <- function(views, classes) {
  curves <- lapply(views, function(view) pr_line(ranking(view), length(views)))
  list(
    pr_layers(curves, model_names(views), class_shares(views[[1]])[2], REFERENCE_COLOUR),
    operating_points(views, function(x) xy(recall_of(x), x$tp / (x$tp + x$fp)))
  )
}

figure_pr_classes <- function(views, classes) {
  view <- views[[1]]
  curves <- lapply(classes, function(class) pr_line(ranking(view, class), length(classes)))
  pr_layers(curves, class_names(view, classes), class_shares(view)[classes], colours_for(classes))
}

# Regression -------------------------------------------------------------------------------------

density_layers <- function(cases, mass, x_limits, y_limits) {
  bin_of <- function(values, limits) pmin(floor((values - limits[1]) / (diff(limits) / DENSITY_BINS)), DENSITY_BINS - 1)
  bin <- 1 + bin_of(cases$x, x_limits) + DENSITY_BINS * bin_of(cases$y, y_limits)
  shades <- finite_or_na(log(sums_by(mass, bin, DENSITY_BINS^2)))
  colours <- scales::pal_seq_gradient("#CFE5F2", COLOURS[1])(scales::rescale(shades))
  colours[is.na(shades)] <- "transparent"
  image <- matrix(colours, DENSITY_BINS, byrow = TRUE)[DENSITY_BINS:1, ]
  # geom_raster() would take cells of tiny units for a single one.
  ggplot2::annotation_raster(image, x_limits[1], x_limits[2], y_limits[1], y_limits[2])
}

case_layers <- function(cases, mass, x_limits, y_limits) {
  if (nrow(cases) > SCATTER_ROWS) return(density_layers(cases, mass, x_limits, y_limits))
  ggplot2::geom_point(data = cases, shape = 16)
}

limits_of <- function(...) {
  limits <- range(...)
  if (limits[1] == limits[2]) limits + c(-0.5, 0.5) * max(1, abs(limits[1])) else limits
}

is_skewed <- function(view) {
  average <- mean_of(view, observed(view))
  min(observed(view)) >= 0 && average > 0 && max(observed(view)) > 10 * average
}

figure_observed_predicted <- function(views, classes) {
  view <- views[[1]]
  if (is_skewed(view)) return(skewed_layers(view))
  limits <- limits_of(observed(view), point(view))
  list(
    case_layers(xy(point(view), observed(view)), view$mass, limits, limits),
    reference_line(xy(limits, limits), linewidth = 0.4),
    ggplot2::coord_fixed(xlim = limits, ylim = limits)
  )
}

means_of_fifths <- function(view) {
  predictions <- distribution(point(view), view$mass)
  ends <- unique(vapply(1:5 / 5, function(share) quantile_range(predictions, share)[1], 0))
  ends[length(ends)] <- Inf
  means <- table_of_views(view, point(view), ends, means_of_part)
  xy(means$predicted, means$observed)
}

# Both axes are asinh(value / knee), which has room for 0 and for the huge. The values are moved, not the scales,
# because a raster needs plain ones.
skewed_layers <- function(view) {
  knee <- 10^(floor(log10(mean_of(view, observed(view)))) - 1)
  stretched <- function(values) asinh(values / knee)
  scale_of <- function(scale, title, limits) {
    within <- function(breaks) breaks[stretched(breaks) >= limits[1] & stretched(breaks) <= limits[2]]
    breaks <- within(c(0, outer(c(1, 2, 5), knee * 10^(0:30))))
    if (length(breaks) > 6) breaks <- within(c(0, knee * 10^(0:30)))
    if (length(breaks) < 2) breaks <- pretty(knee * sinh(limits), 3)
    labels <- vapply(breaks, format, "", scientific = 3)
    scale(title, breaks = stretched(breaks), labels = labels, minor_breaks = NULL)
  }
  cases <- stretched(xy(point(view), observed(view)))
  across <- limits_of(cases$x)
  up <- limits_of(cases$y, across)
  list(
    case_layers(cases, view$mass, across, up),
    reference_line(xy(across, across), linewidth = 0.4),
    ggplot2::geom_point(data = stretched(means_of_fifths(view)), shape = 18, size = 2.6, colour = COLOURS[2]),
    scale_of(ggplot2::scale_x_continuous, PLAIN_WORDS$x, across),
    scale_of(ggplot2::scale_y_continuous, PLAIN_WORDS$y, up),
    ggplot2::coord_cartesian(xlim = across, ylim = up)
  )
}

# svglite spends about 100 bytes on each dot. As round caps of one path they take 16.
merge_dots <- function(svg) {
  dot <- "<circle cx='([0-9.]+)[0-9]' cy='([0-9.]+)[0-9]'[^>]*/>\n"
  dots <- regmatches(svg, gregexpr(dot, svg, perl = TRUE, useBytes = TRUE))[[1]]
  path <- sprintf(
    "<path d='%s' style='fill:none;stroke:%s;%s'/>\n",
    paste(unique(sub(dot, "M\\1 \\2h.1", dots)), collapse = ""), COLOURS[1],
    "stroke-opacity:0.7;stroke-width:2.4;stroke-linecap:round"
  )
  gsub(dot, "", sub(dot, path, svg, perl = TRUE), perl = TRUE)
}

rec_line <- function(errors, widest, n_curves) {
  shares <- errors$cumulative / max(errors$cumulative)
  thinned(c(0, errors$values, widest), c(0, shares, 1), points_each(2 * n_curves))
}

figure_rec <- function(views, classes) {
  errors <- lapply(views, absolute_errors)
  baseline <- distribution(baseline_errors(views[[1]]), views[[1]]$mass)
  widest <- max(baseline$values, vapply(errors, function(x) max(x$values), 0))
  n_curves <- length(views) + 1
  curves <- lapply(errors, rec_line, widest, n_curves)
  list(
    ggplot2::geom_step(
      data = rec_line(baseline, widest, n_curves),
      linetype = "dashed", colour = REFERENCE_COLOUR, linewidth = 0.4
    ),
    curve_layers(curves, model_names(views), ggplot2::geom_step),
    ggplot2::coord_cartesian(ylim = c(0, 1))
  )
}
