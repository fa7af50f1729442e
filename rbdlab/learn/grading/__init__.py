"""The instructor's side: from handed-in files to grades, feedback and a class report."""
