"""Our tables and the labels of users, read and written."""
