"""Label fusion: merging a question's options, and comparing before with after."""
