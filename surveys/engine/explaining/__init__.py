"""What a person needs to understand segments, as data that JSON can hold."""
