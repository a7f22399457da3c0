"""Being here, this puts tests/ on the path, for the modules that its folders share."""
