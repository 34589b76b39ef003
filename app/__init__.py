"""What people touch: the pages, the editor, background jobs and both command lines."""
