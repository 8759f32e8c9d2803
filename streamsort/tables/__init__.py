"""Tables: a question about columns and a file's layout, made into a plan for the one shuffle.

Start reading at question.py, and then plan.py.
"""
