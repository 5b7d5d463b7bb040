# The four teaching figures. Each returns its ggplot2 parts, layers first; the coordinates of
# the named layers are read back from what ggplot2 drew.

teaching_figure <- function(job, request) {
  parts <- function_named("teaching_", request$name)(request$labels)
  plot <- plot_of(14) + unname(parts) + axes_in(request$labels)
  built <- ggplot2::ggplot_build(plot)
  named <- which(nzchar(names(parts)))
  layers <- lapply(stats::setNames(named, names(parts)[named]), function(position) {
    drawn <- ggplot2::layer_data(built, position)
    list(x = as.double(drawn[["x"]]), y = as.double(drawn[["y"]] %||% drawn[["yintercept"]]))
  })
  list(svg = as_svg(ggplot2::ggplot_gtable(built), width = 5, height = 4.6), layers = layers)
}

# The running counts of six cases whose classes, by falling score, are these.
six_cases <- function() {
  classes <- c(1, 0, 1, 0, 1, 0)
  list(
    tp = cumsum(classes), fp = cumsum(1 - classes), positives = sum(classes), n = length(classes)
  )
}

even_rates <- function() seq(0, 1, length.out = 200)

teaching_building_roc <- function(labels) {
  x <- six_cases()
  points <- xy(c(0, x$fp) / (x$n - x$positives), c(0, x$tp) / x$positives)
  list(
    diagonal = reference_line(xy(0:1, 0:1)),
    ggplot2::geom_step(data = points, direction = "vh", linewidth = 1, colour = COLOURS[1]),
    points = ggplot2::geom_point(data = points, size = 3, colour = COLOURS[1]),
    unit_square()
  )
}

teaching_roc_regions <- function(labels) {
  text_at <- function(x, y, label) {
    ggplot2::annotate("text", x = x, y = y, label = label, family = FONT, hjust = 0, size = 3.2)
  }
  list(
    diagonal = reference_line(xy(even_rates(), even_rates()), linewidth = 1),
    ideal = ggplot2::geom_point(data = xy(0, 1), size = 4, colour = COLOURS[1]),
    # Both start at their place: centred, one would leave the panel and one cross the diagonal.
    text_at(0.12, 0.95, labels$ideal),
    text_at(0.70, 0.62, labels$chance),
    unit_square()
  )
}

teaching_comparing_roc <- function(labels) {
  keys <- c("model_a", "model_b", "chance")
  curve <- function(key, power) {
    points <- cbind(xy(even_rates(), even_rates()^power), key = key)
    ggplot2::geom_line(by_key(), data = points, linewidth = 1)
  }
  texts <- unlist(labels[keys], use.names = FALSE)
  list(
    model_a = curve("model_a", 0.25),
    model_b = curve("model_b", 0.5),
    chance = curve("chance", 1),
    ggplot2::scale_colour_manual(
      values = c(COLOURS[1:2], REFERENCE_COLOUR), limits = keys, labels = texts
    ),
    ggplot2::scale_linetype_manual(values = LINE_TYPES[1:3], limits = keys, labels = texts),
    ggplot2::theme(legend.location = "plot", legend.text = ggplot2::element_text(size = 10)),
    unit_square()
  )
}

teaching_building_pr <- function(labels) {
  x <- six_cases()
  points <- xy(x$tp / x$positives, x$tp / (x$tp + x$fp))
  list(
    prevalence = ggplot2::geom_hline(
      yintercept = x$positives / x$n, linetype = "dashed", colour = REFERENCE_COLOUR
    ),
    ggplot2::geom_step(data = points, direction = "vh", linewidth = 1, colour = COLOURS[1]),
    points = ggplot2::geom_point(data = points, size = 3, colour = COLOURS[1]),
    unit_axes()
  )
}
