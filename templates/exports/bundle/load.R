# Reads this bundle's tables. Run from its folder: source("load.R")

# PerSense puts an apostrophe before text that a spreadsheet would run as a formula.
unguard <- function(text) sub("^'( *[-=+@\t\r\n])", "\\1", text)

read_table <- function(name, classes = NA) {
  table <- read.csv(file.path("data", paste0(name, ".csv")), colClasses = classes,
                    check.names = FALSE, na.strings = "", encoding = "UTF-8")
  names(table) <- unguard(names(table))
  table[] <- lapply(table, function(column) if (is.character(column)) unguard(column) else column)
  table
}

codebook <- read_table("codebook", "character")
scores <- read_table("scores")
quality <- read_table("quality")
reliability <- read_table("reliability")
results <- read_table("results")

# Each choice becomes a factor of its labels. Every answer gets a name that is legal in R.
responses <- read_table("responses", "character")
keys <- names(responses)
for (options in split(codebook, codebook$key)) {
  column <- match(options$key[1], keys)
  responses[[column]] <- if (is.na(options$code[1])) as.numeric(responses[[column]]) else
    factor(responses[[column]], options$code, options$label, ordered = as.logical(options$ordered[1]))
  names(responses)[column] <- options$variable[1]
}
responses$response_id <- as.integer(responses$response_id)
analysed <- responses[responses$response_id %in% quality$response_id[as.logical(quality$included)], ]
