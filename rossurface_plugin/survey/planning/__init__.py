"""Plans a route over areas: survey lines, short runs, their order, and the transits."""
