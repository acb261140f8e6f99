"""A recording on the disk: a journal, numbered pairs of MCAP and .tlog, and edits beside them."""
