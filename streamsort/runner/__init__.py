"""The job engine: a whole MapReduce job on this machine's cores.

`streaming` turns a job's description into a `Job`, with a program for each of its `roles`, and
`engine` runs that. Input is found (`discovery`), cut up (`splits`) and read (`inputs`). The
`scheduler` runs each `task` in a `slot`, where `phases` passes records through the `programs` and
the shuffle to a part file (`outputs`).

A job explains itself through `failures`, `alone` (--task), `report` (--stats) and `checks`.
"""
