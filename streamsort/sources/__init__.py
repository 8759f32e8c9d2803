"""What a file shows of its own layout. Each guess is made once, and every later row is checked.

Start reading at sniffing.py.
"""
