"""The operating system: files, codecs, threads, child processes and the machine's limits."""
