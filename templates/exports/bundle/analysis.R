# The functions that tables.R calls. They need the packages psych, GPArotation and sandwich.

source("load.R")

answers <- read_table("responses", "character")
answers <- answers[as.integer(answers$response_id) %in% analysed$response_id, ]
of_analysed <- function(table) table[match(analysed$response_id, table$response_id), ]
subgroups <- of_analysed(read_table("subgroups"))

# Variables, for the people who are analysed -----------------------------------------------------

score <- function(column) as.numeric(of_analysed(scores)[[column]])

# A choice's options that count as an answer, each with its points or else its place.
# Of two places, "Yes" has the later.
options_of <- function(column) {
  options <- codebook[codebook$key == column & !as.logical(codebook$treated_as_missing), ]
  has_points <- !is.na(options$points)
  is_yes_first <- nrow(options) == 2 && tolower(options$label[1]) == "yes"
  places <- if (is_yes_first) c(1, 0) else seq_along(has_points) - 1
  options$worth <- if (any(has_points)) as.numeric(options$points) else places
  options[order(options$worth), ]
}

number <- function(column) {
  options <- options_of(column)
  if (is.na(options$code[1])) return(as.numeric(answers[[column]]))
  options$worth[match(answers[[column]], options$code)]
}

category <- function(column) {
  options <- options_of(column)
  labels <- tapply(options$label, options$worth, paste, collapse = " / ")
  factor(number(column), unique(options$worth), make.unique(labels))
}

# A reversed item's x becomes low + high - x.
keyed <- function(columns, reversed, ends) {
  points <- as.data.frame(sapply(columns, number, simplify = FALSE), check.names = FALSE)
  points[reversed] <- sum(ends) - points[reversed]
  points
}

scales_model <- function() paste(readLines("scales.lav"), collapse = "\n")

# Every scale's items, not reversed, under the names that scales.lav uses.
item_points <- function() {
  items <- unique(codebook[!is.na(codebook$scales), c("key", "variable")])
  as.data.frame(lapply(setNames(items$key, items$variable), number))
}

# Tables -----------------------------------------------------------------------------------------

stack_rows <- function(over, row_of) do.call(rbind, lapply(over, row_of))

describe <- function(data) stack_rows(names(data), function(variable) {
  x <- data[[variable]]
  if (is.factor(x)) {
    counts <- table(x, useNA = "ifany")
    n <- as.vector(counts)
    return(data.frame(variable, answer = names(counts), n, share = n / length(x),
                      mean = NA, sd = NA, median = NA, min = NA, max = NA))
  }
  x <- na.omit(x)
  data.frame(variable, answer = NA, n = length(x), share = NA,
             mean = mean(x), sd = sd(x), median = median(x), min = min(x), max = max(x))
})

# Cronbach's alpha with Feldt's interval, and McDonald's omega from one factor.
reliabilities <- function(scales) stack_rows(names(scales), function(scale) {
  items <- scales[[scale]]
  n <- sum(rowSums(!is.na(items)) >= min(ncol(items), 2))
  df <- (n - 1) * c(1, ncol(items) - 1)
  items <- Filter(function(x) isTRUE(var(x, na.rm = TRUE) > 0), items)
  k <- ncol(items)
  alpha <- omega <- NA
  if (k >= 2) {
    covariance <- cov(items, use = "pairwise")
    covariance[is.na(covariance)] <- mean(covariance[upper.tri(covariance)], na.rm = TRUE)
    alpha <- k / (k - 1) * (1 - sum(diag(covariance)) / sum(covariance))
  }
  if (k >= 3 && !anyNA(correlation <- cor(items, use = "pairwise"))) {
    loadings <- c(psych::fa(correlation, 1, n.obs = n)$loadings)
    common <- sum(loadings * sqrt(diag(covariance)))^2
    omega <- common / (common + sum(diag(covariance) * (1 - loadings^2)))
  }
  limits <- if (is.na(alpha)) c(NA, NA) else 1 - (1 - alpha) * qf(c(0.975, 0.025), df[1], df[2])
  data.frame(scale, n, alpha, alpha_low = limits[1], alpha_high = limits[2], omega)
})

# R may order and sign the factors differently.
factors <- function(items, count) {
  fit <- psych::fa(cor(items, use = "pairwise"), count, n.obs = nrow(items), rotate = "oblimin")
  loadings <- data.frame(item = names(items), unclass(fit$loadings))
  list(loadings = loadings, factor_correlations = if (count > 1) as.data.frame(fit$Phi))
}

correlate <- function(data) stack_rows(combn(names(data), 2, simplify = FALSE), function(pair) {
  both <- na.omit(data[pair])
  test <- list(estimate = NA, conf.int = c(NA, NA), p.value = NA)
  if (nrow(both) >= 3) test <- modifyList(test, cor.test(both[[1]], both[[2]]))
  data.frame(x = pair[1], y = pair[2], r = test$estimate, low = test$conf.int[1],
             high = test$conf.int[2], p = test$p.value, n = nrow(both))
})

# Of two classes, "Yes" is modelled, or else the later one.
is_event <- function(y) {
  classes <- levels(droplevels(y))
  y == if (tolower(classes[1]) == "yes") classes[1] else classes[2]
}

# The first category is the reference, unless fewer than ten people chose it.
with_reference <- function(x) {
  counts <- table(x <- droplevels(x))
  if (counts[1] >= 10) x else relevel(x, names(which.max(counts)))
}

# HC3 errors and t for a linear model, and the likelihood's errors and z for a logistic one.
# Someone who is alone in a category is fitted exactly, so their term has no robust error.
covariance_of <- function(fit) {
  if (inherits(fit, "glm")) return(vcov(fit))
  sandwich::vcovHC(fit, omega = function(e, h, df) ifelse(1 - h < 1e-9, 0, (e / (1 - h))^2))
}

estimates <- function(fit, weights = diag(length(coef(fit)))) {
  b <- drop(weights %*% coef(fit))
  se <- sqrt(rowSums((weights %*% covariance_of(fit)) * weights))
  df <- Inf
  if (!inherits(fit, "glm")) {
    df <- fit$df.residual
    alone <- model.matrix(fit)[1 - hatvalues(fit) < 1e-9, , drop = FALSE]
    se[colSums(abs(alone %*% summary(fit)$cov.unscaled %*% t(weights))) > 1e-6] <- NA
  }
  margin <- qt(0.975, df) * se
  data.frame(b, se, p = 2 * pt(-abs(b / se), df), low = b - margin, high = b + margin)
}

# Each of `steps` is a formula. Every step uses the people who have all of the variables.
regression <- function(data, steps, centre = NULL, slopes = NULL) {
  data <- na.omit(data)
  is_logistic <- is.factor(data[[1]])
  if (is_logistic) data[[1]] <- as.numeric(is_event(data[[1]]))
  data[] <- lapply(data, function(x) if (is.factor(x)) with_reference(x) else x)
  data[centre] <- lapply(data[centre], function(x) x - mean(x))
  fits <- lapply(c(update(steps[[1]], . ~ 1), steps), function(formula) {
    if (is_logistic) glm(formula, binomial, data, control = list(epsilon = 1e-14)) else lm(formula, data)
  })
  r2 <- 1 - sapply(fits, deviance) / deviance(fits[[1]])
  coefficients <- stack_rows(seq_along(steps), function(step) {
    fit <- fits[[step + 1]]
    found <- estimates(fit)
    term <- names(coef(fit))
    added <- !term %in% names(coef(fits[[step]])) & !is.na(found$se)
    if (is_logistic) {
      statistic <- deviance(fits[[step]]) - deviance(fit)
      delta_p <- pchisq(statistic, sum(added), lower.tail = FALSE)
    } else {
      b <- found$b[added]
      statistic <- if (any(added)) drop(b %*% solve(covariance_of(fit)[added, added], b)) / sum(added) else NA
      delta_p <- pf(statistic, sum(added), fit$df.residual, lower.tail = FALSE)
    }
    beta <- found$b * spreads(fit, data) / if (is_logistic) 1 else sd(data[[1]])
    data.frame(step, term, found, beta, r2 = r2[step + 1], delta_r2 = diff(r2)[step], n = nrow(data),
               delta_statistic = statistic, delta_df = sum(added), delta_p)
  })
  simple <- stack_rows(slopes, function(pair) simple_slopes(fits[[length(fits)]], data, pair[1], pair[2]))
  list(coefficients = coefficients, slopes = simple)
}

# Each column's SD. A product takes the SDs of its parts.
spreads <- function(fit, data) {
  of_part <- function(x) if (is.factor(x)) sapply(levels(x)[-1], function(level) sd(x == level)) else sd(x)
  of_term <- function(parts) Reduce(outer, lapply(data[parts], of_part))
  unname(c(NA, unlist(lapply(strsplit(labels(terms(fit)), ":"), of_term))))
}

# In each category of the moderator, or at its mean and one SD either side.
simple_slopes <- function(fit, data, predictor, moderator) {
  row_at <- function(x, held) {
    data[[predictor]][] <- x
    data[[moderator]][] <- held
    colMeans(model.matrix(terms(fit), data))
  }
  x <- if (is.factor(data[[predictor]])) levels(data[[predictor]]) else 0:1
  m <- data[[moderator]]
  places <- expand.grid(at = if (is.factor(m)) levels(m) else mean(m) + -1:1 * sd(m), to = x[-1],
                        stringsAsFactors = FALSE)
  weights <- t(mapply(function(to, at) row_at(to, at) - row_at(x[1], at), places$to, places$at))
  data.frame(predictor, moderator, places, estimates(fit, unname(weights)))
}

# The first column is the outcome, and the second the groups. Each needs three people.
compare <- function(data) {
  data <- na.omit(data)
  data <- data[data[[2]] %in% names(which(table(data[[2]]) >= 3)), ]
  is_share <- is.factor(data[[1]])
  y <- if (is_share) as.numeric(is_event(data[[1]])) else data[[1]]
  member <- droplevels(data[[2]])
  groups <- split(y, member)
  pairs <- stack_rows(combn(names(groups), 2, simplify = FALSE), function(pair) {
    first <- groups[[pair[1]]]
    second <- groups[[pair[2]]]
    data.frame(group = pair[2], reference = pair[1], mean = mean(second), reference_mean = mean(first),
               difference = mean(second) - mean(first),
               if (is_share) of_shares(first, second) else of_means(first, second),
               n = length(first) + length(second))
  })
  pairs$p_holm <- p.adjust(pairs$p, "holm")
  test <- if (is_share) chisq.test(y, member, correct = FALSE) else oneway.test(y ~ member)
  list(pairs = pairs, overall = data.frame(statistic = test$statistic, t(test$parameter), p = test$p.value))
}

# Welch's test, and Cohen's d with an interval from the noncentral t.
of_means <- function(first, second) {
  welch <- t.test(second, first)
  pooled <- t.test(second, first, var.equal = TRUE)
  limit <- function(p) {
    below <- function(ncp) suppressWarnings(pt(pooled$statistic, pooled$parameter, ncp)) - p
    uniroot(below, pooled$statistic + c(-3, 3), extendInt = "downX", tol = 1e-12)$root
  }
  d <- unname(c(pooled$statistic, limit(0.975), limit(0.025))) * sqrt(1 / length(first) + 1 / length(second))
  data.frame(low = welch$conf.int[1], high = welch$conf.int[2],
             effect = d[1], effect_low = d[2], effect_high = d[3], p = welch$p.value)
}

# Fisher's exact test, Newcombe's interval for the difference, and Woolf's for the odds ratio.
of_shares <- function(first, second) {
  reach <- function(x) abs(suppressWarnings(prop.test(sum(x), length(x), correct = FALSE))$conf.int - mean(x))
  limits <- mean(second) - mean(first) + c(-1, 1) * sqrt(reach(second)^2 + rev(reach(first))^2)
  counts <- rbind(c(sum(second), sum(1 - second)), c(sum(first), sum(1 - first)))
  ratio <- if (all(counts > 0)) counts[1, 1] * counts[2, 2] / (counts[1, 2] * counts[2, 1]) else NA
  margin <- exp(qnorm(0.975) * sqrt(sum(1 / counts)))
  data.frame(low = limits[1], high = limits[2], effect = ratio, effect_low = ratio / margin,
             effect_high = ratio * margin, p = fisher.test(counts)$p.value)
}

# Writes tables/NAME.csv, or tables/NAME_PART.csv for each part of a list.
keep <- function(name, result) {
  if (is.data.frame(result)) {
    dir.create("tables", showWarnings = FALSE)
    write.csv(result, file.path("tables", paste0(name, ".csv")), row.names = FALSE, na = "")
    cat("Wrote tables/", name, ".csv\n", sep = "")
  } else for (part in names(result)) keep(paste0(name, "_", part), result[[part]])
}
