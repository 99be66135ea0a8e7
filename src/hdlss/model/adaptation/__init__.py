"""Making a model for a new site from that site's samples."""
