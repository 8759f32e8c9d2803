// The module's entry point. Each subject may use the types of those before it.
#include "bindings/bindings.h"

NB_MODULE(_core, m) {
  nanobind::set_leak_warnings(false);  // a failed run exits with threads still holding blocks
  streamsort::bind_base(m);
  streamsort::bind_keys(m);
  streamsort::bind_formats(m);
  streamsort::bind_combine(m);
  streamsort::bind_sort(m);
  streamsort::bind_merge(m);
  streamsort::bind_files(m);
  streamsort::bind_tables(m);
  streamsort::bind_joins(m);
  streamsort::bind_python_rows(m);
  streamsort::bind_objects(m);
  streamsort::bind_jobs(m);
}
