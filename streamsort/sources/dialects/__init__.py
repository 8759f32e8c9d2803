"""What a delimited file shows of its dialect. Each guess is made once, and then checked.

Start reading at sniffing.py.
"""
