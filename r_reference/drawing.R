# What every ggplot2 figure shares.

FONT <- "DejaVu Sans"
COLOURS <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
LINE_TYPES <- c("solid", "42", "12", "4212", "82", "22", "8222", "421212")
REFERENCE_COLOUR <- "grey45"

xy <- function(x, y) data.frame(x = x, y = y)

plot_of <- function(base_size) {
  ggplot2::ggplot(mapping = ggplot2::aes(x = .data$x, y = .data$y)) +
    ggplot2::theme_minimal(base_size = base_size, base_family = FONT) +
    ggplot2::theme(
      legend.position = "bottom", legend.title = ggplot2::element_blank(),
      # Room on the right for half of the last tick label.
      plot.margin = ggplot2::margin(5, 14, 5, 5)
    )
}

by_key <- function() ggplot2::aes(colour = .data$key, linetype = .data$key)

reference_line <- function(points, ...) {
  ggplot2::geom_line(data = points, linetype = "dashed", colour = REFERENCE_COLOUR, ...)
}

unit_square <- function() ggplot2::coord_fixed(xlim = c(0, 1), ylim = c(0, 1))

unit_axes <- function() ggplot2::coord_cartesian(xlim = c(0, 1), ylim = c(0, 1))

axes_in <- function(language) {
  numbers <- function(breaks) {
    format(breaks, decimal.mark = language$decimal_mark, digits = 12, scientific = 3, trim = TRUE)
  }
  list(
    ggplot2::scale_x_continuous(language$x, labels = numbers),
    ggplot2::scale_y_continuous(language$y, labels = numbers)
  )
}

as_svg <- function(plot, width, height) {
  svg <- svglite::svgstring(width = width, height = height)
  tryCatch(print(plot), finally = grDevices::dev.off())
  enc2utf8(as.character(svg()))
}
