"""The rows of the `operations` suite: a module for each family, with a function `rows`."""
