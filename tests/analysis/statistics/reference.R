# Scores the raw files, and prints each reference figure as "name value value ...".
files <- commandArgs(trailingOnly = TRUE)
say <- function(name, values) cat(name, sprintf("%.15g", values), "\n")
keyed <- function(items, reversed, top) {
  items[reversed] <- top + 1 - items[reversed]
  items
}
score <- function(items) ifelse(rowMeans(!is.na(items)) >= 0.8, rowMeans(items, na.rm = TRUE), NA)
robust <- function(fit, weights = diag(length(coef(fit)))) {
  b <- drop(weights %*% coef(fit))
  se <- sqrt(diag(weights %*% sandwich::vcovHC(fit, "HC3") %*% t(weights)))
  margin <- qt(0.975, fit$df.residual) * se
  cbind(b, se, 2 * pt(-abs(b / se), fit$df.residual), b - margin, b + margin)
}
wald <- function(fit, terms) {
  b <- coef(fit)[terms]
  drop(b %*% solve(sandwich::vcovHC(fit, "HC3")[terms, terms], b)) / length(b)
}

grit <- read.delim(files[1], quote = "")
grit[grit == 0] <- NA
grit$grit <- score(keyed(grit[paste0("GS", 1:12)], c(1, 4, 6, 9, 10, 12), 5))
grit$C <- score(keyed(grit[paste0("C", 1:10)], c(2, 4, 6, 8), 5))
grit$N <- score(keyed(grit[paste0("N", 1:10)], c(2, 4), 5))
grit$gender <- factor(grit$gender)

used <- na.omit(grit[c("grit", "age", "gender", "C", "N")])
used[c("C", "age")] <- scale(used[c("C", "age")], scale = FALSE)
first <- lm(grit ~ age + gender, used)
second <- update(first, ~ . + C + N)
third <- update(second, ~ . + C:age)
say("linear", t(rbind(robust(first), robust(second), robust(third))))
say("r2", sapply(list(first, second, third), function(fit) summary(fit)$r.squared))
say("wald", c(wald(first, 2:4), wald(second, 5:6), wald(third, 7)))
say("beta", coef(lm(scale(grit) ~ gender + scale(age) + scale(C) * scale(age) + scale(N), used))[c(4, 5, 6, 7)])
say("slopes", t(robust(third, cbind(0, 0, 0, 0, 1, 0, -1:1 * sd(used$age)))))
say("uncentred", t(robust(lm(grit ~ C * gender, grit))))

voters <- na.omit(grit[c("voted", "age", "gender", "C")])
null <- glm(voted == 2 ~ 1, binomial, voters, control = list(epsilon = 1e-14))
fits <- list(update(null, ~ age + gender), update(null, ~ age + gender + C))
table_of <- function(fit) cbind(coef(summary(fit))[, c(1, 2, 4)], confint.default(fit))
say("logistic", t(do.call(rbind, lapply(fits, table_of))))
say("mcfadden", sapply(fits, function(fit) 1 - deviance(fit) / deviance(null)))
say("likelihood_ratio", anova(null, fits[[1]], fits[[2]], test = "Chisq")[-1, "Pr(>Chi)"])

bfi <- read.csv(files[2])
items <- list(
  A = keyed(bfi[paste0("A", 1:5)], 1, 6),
  C = keyed(bfi[paste0("C", 1:5)], 4:5, 6),
  N = bfi[paste0("N", 1:5)]
)
scores <- data.frame(lapply(items, score), age = bfi$age)
say("alpha", sapply(items, function(x) psych::alpha(x, warnings = FALSE)$total$raw_alpha))
say("descriptives", t(psych::describe(scores)[c("n", "mean", "sd")]))
say("correlations", t(psych::corr.test(scores, adjust = "none")$ci[c("r", "lower", "upper", "p")]))

pairs <- combn(5, 2)
groups <- lapply(split(scores$A, bfi$education), na.omit)
tests <- apply(pairs, 2, function(pair) {
  x <- groups[[pair[2]]]
  y <- groups[[pair[1]]]
  welch <- t.test(x, y)
  pooled <- t.test(x, y, var.equal = TRUE)
  limit <- function(p) {
    uniroot(function(ncp) pt(pooled$statistic, pooled$parameter, ncp) - p, pooled$statistic + c(-3, 3), tol = 1e-12)$root
  }
  d <- c(pooled$statistic, limit(0.975), limit(0.025)) * sqrt(1 / length(x) + 1 / length(y))
  c(welch$conf.int, welch$p.value, d)
})
say("pairs", rbind(tests, p.adjust(tests[3, ], "holm")))
say("welch", with(oneway.test(scores$A ~ bfi$education), c(statistic, parameter, p.value)))
counts <- table(bfi$education, bfi$gender)
say("chi_square", chisq.test(counts)$statistic)
odds <- glm(gender == 2 ~ I(education == 2), binomial, subset(bfi, education <= 2), control = list(epsilon = 1e-14))
say("odds", c(exp(c(coef(odds)[2], confint.default(odds)[2, ])), fisher.test(counts[1:2, ])$p.value))
