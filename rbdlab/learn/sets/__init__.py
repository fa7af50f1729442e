"""The course's five problem sets. `python -m rbdlab handout NAME` makes a set's notebook.

Students' handed-in answers are graded against these definitions. To change a problem's numbers or
its answer, keep it and add a new version beside it.
"""
