"""`serve`: a FastAPI app, and a page of plain JavaScript modules in static/."""
