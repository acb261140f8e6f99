"""The live links to a vehicle. `registry` lists them, and `protocol` says what a link must do."""
