"""What a document says of itself: its date, its kind and the series of meetings that it belongs to."""
