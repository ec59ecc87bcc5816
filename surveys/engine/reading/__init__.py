"""From a file as a survey tool saved it to typed columns."""
