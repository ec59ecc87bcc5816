"""An export is uploaded and previewed, then confirmed and stored by a job."""
