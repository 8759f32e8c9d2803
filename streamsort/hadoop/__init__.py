"""What Hadoop means by its properties, globs and command lines.

Properties arrive as text (`properties`), are checked for what cannot be honoured (`audit`), and
are then read once into typed settings: `ordering` and `tuning` for every command, and
`job_settings` for jobs. No other layer looks a property up by name.

The filter imports `names`, `ordering` and `tuning` each time it starts, so those stay light.
"""
