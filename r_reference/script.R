# A team's own script. Its worker loads only this file and job.R, and computes none of the reference.

run_script <- function(job, request) {
  # The script runs in the global environment, where its functions would hide those used here.
  own <- environment(run_script)
  parent.env(own) <- baseenv()
  setwd(request$folder)
  options(keep.source = TRUE, device = function(...) grDevices::pdf(NULL))
  assign("predictions", data_frame_of(job), envir = globalenv())
  run <- list2env(list(file = request$file, place = request$file, warnings = character(), plots = list()))
  catch_printed_plots(run)
  catch_quit()
  error <- tryCatch(
    withCallingHandlers(
      {
        withRestarts(run_lines(run, as.character(request$lines)), quit = function() NULL)
        run$place <- run$file
        keep_assigned_plots(run, global_plots())
        NULL
      },
      warning = function(condition) {
        note_warning(run, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      },
      error = function(condition) run$failed_at <- current_place(run)
    ),
    error = function(condition) {
      paste0(if (isTRUE(run$parsed)) paste0(run$failed_at %||% run$place, ": "), conditionMessage(condition))
    }
  )
  list(
    error = error, warnings = run$warnings, value = if (is.null(error)) last_value(run),
    figures = vapply(run$plots, `[[`, "", "svg"), figure_names = vapply(run$plots, `[[`, "", "name")
  )
}

data_frame_of <- function(job) {
  described <- job$settings$columns
  columns <- Map(function(about, values) {
    if (is.null(about$labels)) {
      values[is.nan(values)] <- NA
    } else {
      labels <- vapply(about$labels, function(label) label %||% NA_character_, "")
      values <- factor(labels[values], as.character(about$levels), ordered = about$ordered)
    }
    if (isTRUE(about$logical)) as.logical(values) else values
  }, described, job$columns)
  list2DF(stats::setNames(columns, vapply(described, `[[`, "", "name")))
}

run_lines <- function(run, lines) {
  code <- parse(text = lines, srcfile = srcfilecopy(run$file, lines), keep.source = TRUE, encoding = "UTF-8")
  run$parsed <- TRUE
  for (i in seq_along(code)) {
    run$place <- place_of(attr(code, "srcref")[[i]])
    before <- global_plots()
    outcome <- withVisible(eval(code[[i]], globalenv()))
    run$value <- outcome$value
    run$expression <- code[[i]]
    if (outcome$visible) for (plot in plots_in(outcome$value)) keep_plot(run, plot)
    # `p <- other` would lose a plot, whereas `p <- p + layer` goes on building one.
    after <- global_plots()
    lost <- Filter(function(name) {
      !identical(before[[name]], after[[name]]) && sum(all.names(code[[i]]) == name) < 2
    }, names(before))
    keep_assigned_plots(run, before[lost])
  }
}

place_of <- function(srcref) paste0(basename(utils::getSrcFilename(srcref)), ":", srcref[[1]])

# The innermost line of the user's code. This file, and packages built with their sources, have lines too.
current_place <- function(run) {
  in_users_file <- function(srcref) {
    file <- attr(srcref, "srcfile")$filename
    is_this_file <- identical(file, utils::getSrcFilename(run_script, full.names = TRUE))
    identical(file, run$file) || (file.exists(file %||% "") && !is_this_file)
  }
  srcrefs <- Filter(in_users_file, lapply(sys.calls(), attr, "srcref"))
  if (length(srcrefs)) place_of(srcrefs[[length(srcrefs)]]) else run$place
}

note_warning <- function(run, message) {
  if (length(run$warnings) < 50) {
    run$warnings <- union(run$warnings, paste0(current_place(run), ": ", gsub("\\s+", " ", message)))
  }
}

catch_quit <- function() {
  leave <- function(save = "default", status = 0, ...) {
    if (status != 0) stop("the script called quit() with status ", status, call. = FALSE)
    invokeRestart("quit")
  }
  for (name in c("quit", "q")) {
    unlockBinding(name, baseenv())
    assign(name, leave, envir = baseenv())
  }
}

# Plots ------------------------------------------------------------------------------------------

plots_in <- function(value) {
  if (inherits(value, "ggplot")) return(list(value))
  if (is.list(value) && !is.object(value)) unlist(lapply(unname(value), plots_in), recursive = FALSE)
}

global_plots <- function() {
  if (!isNamespaceLoaded("ggplot2")) return(list())
  Filter(length, lapply(as.list(globalenv(), sorted = TRUE), plots_in))
}

catch_printed_plots <- function(run) {
  setHook(packageEvent("ggplot2", "onLoad"), function(...) {
    methods <- get(".__S3MethodsTable__.", baseenv())
    for (name in grep("^(print|plot)\\.(ggplot2::)?ggplot$", ls(methods), value = TRUE)) {
      local({
        draw <- methods[[name]]
        methods[[name]] <- function(x, ...) {
          if (!isTRUE(run$drawing)) keep_plot(run, x)
          # Only a device that is open, such as that of ggsave(), needs the drawing itself.
          if (grDevices::dev.cur() > 1) draw(x, ...) else invisible(x)
        }
      })
    }
  })
}

# Drawn at once, since an aesthetic may name a variable that changes later.
keep_plot <- function(run, plot, variable = NULL) {
  is_kept <- function(kept) identical(kept$plot, plot)
  if (!is.null(variable) && any(vapply(run$plots, is_kept, TRUE))) return()
  previous <- grDevices::dev.cur()
  svg <- svglite::svgstring(width = 7, height = 4.5)
  run$drawing <- TRUE
  tryCatch(print(plot), finally = {
    run$drawing <- FALSE
    grDevices::dev.off()
    if (previous > 1) grDevices::dev.set(previous)
  })
  svg <- enc2utf8(as.character(svg()))[[1]]
  title <- plot$labels$title
  name <- if (is.character(title) && length(title) == 1) title else variable %||% current_place(run)
  if (!svg %in% vapply(run$plots, `[[`, "", "svg")) {
    run$plots <- c(run$plots, list(list(plot = plot, name = name, svg = svg)))
  }
}

# R itself would never draw these, so one that cannot be drawn does not fail the script.
keep_assigned_plots <- function(run, by_variable) {
  for (variable in names(by_variable)) {
    for (plot in Filter(function(plot) length(plot$layers) > 0, by_variable[[variable]])) {
      tryCatch(keep_plot(run, plot, variable), error = function(condition) {
        note_warning(run, paste0("`", variable, "` cannot be drawn: ", conditionMessage(condition)))
      })
    }
  }
}

# The last value -------------------------------------------------------------------------------

# A lone number takes the name of its variable, or of the function that gave it.
last_value <- function(run) {
  value <- run$value
  if (identical(value, get0("predictions", globalenv())) || NROW(value) > 1e5) return(NULL)
  if (is.numeric(value) && length(value) == 1 && !is.object(value) && is.null(names(value))) {
    named_by <- run$expression
    if (is.call(named_by)) named_by <- named_by[[if (deparse1(named_by[[1]]) %in% c("<-", "=", "print")) 2 else 1]]
    names(value) <- deparse1(named_by)
  }
  if (!identical(all.names(run$expression)[1], "dev.off")) plain_value(value)
}

# Lists and vectors only: tables become named lists of columns.
plain_value <- function(value) {
  if (inherits(value, "auc")) return(list(auc = as.double(value)))
  if (inherits(value, "table")) return(list())
  if (is.matrix(value) && !is.null(colnames(value))) value <- as.data.frame(value)
  if (is.data.frame(value)) {
    columns <- lapply(Filter(is.atomic, as.list(value)), function(column) plain_value(unname(column)))
    return(c(columns, if (.row_names_info(value) > 0) list(`_row` = rownames(value))))
  }
  if (is.list(value) && (!is.object(value) || inherits(value, c("confusionMatrix", "roc", "PRROC")))) {
    items <- lapply(Filter(Negate(is.null), unclass(value)), plain_value)
    return(if (is.null(names(items))) items else stats::setNames(items, make.unique(names(items))))
  }
  if (!is.atomic(value) || is.null(value)) return(list())
  cells <- if (is.numeric(value)) as.double(value) else as.character(value)
  if (is.null(names(value))) cells else list(name = names(value), value = cells)
}
