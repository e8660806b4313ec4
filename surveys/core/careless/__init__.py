"""Signs of careless answering. Imports nothing, because survey pages read `rules`."""
