"""The status, the warnings and the health of the links. They only watch the survey."""
