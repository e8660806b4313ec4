"""Label fusion: merging a question's options into fewer classes."""
