"""Starting, following and stopping all of a study's training."""
