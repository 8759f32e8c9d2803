"""Importing this loads mrjob at half the usual cost, in time and in memory for each task to fork.

mrjob takes two small things from distutils, and setuptools answers that import by loading all of
itself. So while Python has a distutils of its own, mrjob is given that, and no one else is.
"""

import sys

if sys.version_info < (3, 12) and "distutils" not in sys.modules:
    _finders = sys.meta_path.copy()
    sys.meta_path[:] = [each for each in _finders if type(each).__module__ != "_distutils_hack"]
    try:
        import mrjob.compat
        import mrjob.util  # noqa: F401
    finally:
        sys.meta_path[:] = _finders
    for _name in [name for name in sys.modules if name.partition(".")[0] == "distutils"]:
        del sys.modules[_name]
