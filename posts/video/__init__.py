"""Videos: uploads, renditions, captions, links to other hosts, and the player."""
