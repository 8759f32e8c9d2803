"""Joins and diffs in plain Python, by nested loops. A row is a dict of text, and "" is missing."""

from decimal import Decimal, InvalidOperation

KINDS = ["inner", "left", "right", "full", "semi", "anti"]


def place_of(cell, letter=""):
    """Numbers come first, then text, and then what is missing."""
    if not cell:
        return 2, 0
    if letter in ("s", "f"):
        return 1, cell.upper() if letter == "f" else cell
    try:
        return 0, Decimal(cell)
    except InvalidOperation:
        return 1, cell


def key_of(row, on):
    """`on` has a letter, or none, for each of the key's columns."""
    return [place_of(row[name], letter) for name, letter in on.items()]


def pairs(lefts, rights, on, how):
    """In the order of their arrival. None stands for a side with no row."""
    right_keys = [key_of(right, on) for right in rights]
    found, matched = [], set()
    for left in lefts:
        key = key_of(left, on)
        is_whole = all(left[name] for name in on)
        partners = [at for at, other in enumerate(right_keys) if is_whole and other == key]
        matched.update(partners)
        if how in ("semi", "anti"):
            found += [(left, None)] if bool(partners) == (how == "semi") else []
        elif partners:
            found += [(left, rights[at]) for at in partners]
        elif how in ("left", "full"):
            found.append((left, None))
    if how in ("right", "full"):
        found += [(None, right) for at, right in enumerate(rights) if at not in matched]
    return found


def join(lefts, rights, on, how, by_arrival=False):
    found = pairs(lefts, rights, on, how)
    if not by_arrival:
        found.sort(key=lambda pair: key_of(pair[0] or pair[1], on))
    if how in ("semi", "anti"):
        return [left for left, _ in found]
    rows = []
    for left, right in found:
        row = dict(left or {name: right[name] if name in on else "" for name in lefts[0]})
        for name in rights[0]:
            if name not in on:
                row[f"{name}_2" if name in lefts[0] else name] = right[name] if right else ""
        rows.append(row)
    return rows


def diff(news, olds, on, by_arrival=False):
    found = pairs(news, olds, on, "full")
    if not by_arrival:
        found.sort(key=lambda pair: key_of(pair[0] or pair[1], on))
    rows = []
    for new, old in found:
        if new is None:
            rows.append({"change": "removed"} | {name: old[name] for name in news[0]})
        elif old is None:
            rows.append({"change": "added"} | new)
        elif any(new[name] != old[name] for name in new if name not in on):
            rows.append({"change": "changed"} | new)
    return rows
