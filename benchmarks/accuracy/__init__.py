"""The accuracy table of benchmarks/README.md, a file for each group of rows."""
