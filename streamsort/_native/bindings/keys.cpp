// Collations, orders and partitioners.
#include "bindings/bindings.h"
#include "keys/partitioner.h"

namespace streamsort {
namespace {

void bind_orders(nb::module_& m) {
  bind_list(m, "Collation", "COLLATIONS", kCollations)
      .def_ro("letter", &Collation::letter)
      .def_ro("option", &Collation::option)
      .def_ro("help", &Collation::help)
      .def_ro("exclusive", &Collation::exclusive)
      .def_ro("seeded", &Collation::seeded);
  nb::enum_<Keep>(m, "Keep")
      .value("ALL", Keep::all)
      .value("DICTIONARY", Keep::dictionary)
      .value("PRINTABLE", Keep::printable);
  nb::enum_<LastResort>(m, "LastResort")
      .value("NONE", LastResort::none)
      .value("KEY", LastResort::key)
      .value("KEY_THEN_LINE", LastResort::key_then_line);

  nb::class_<Position>(m, "Position")
      .def(nb::init<size_t, size_t, bool>(), "field"_a = 0, "byte"_a = 0, "skip_blanks"_a = false);
  nb::class_<KeyField>(m, "KeyField")
      .def(nb::init<Position, Position, const Collation*, bool, bool, Keep>(), "start"_a, "end"_a,
           "collation"_a, "reverse"_a, "fold_case"_a, "keep"_a);
  nb::class_<Order>(m, "Order")
      .def(
          "__init__",
          [](Order* self, std::vector<KeyField> fields, View separator, bool missing_first,
             LastResort last_resort, bool reverse_last_resort, uint64_t random_seed,
             size_t tab_fields) {
            new (self) Order{std::move(fields), std::string(separator), missing_first,
                             last_resort,       reverse_last_resort,    random_seed,
                             tab_fields};
          },
          "fields"_a, "separator"_a, "missing_first"_a, "last_resort"_a, "reverse_last_resort"_a,
          "random_seed"_a, "tab_fields"_a);
}

void bind_partitioners(nb::module_& m) {
  nb::class_<Hash>(m, "Hash")
      .def_ro_static("BYTES", &kBytesHash)
      .def_ro_static("FIELDS", &kFieldsHash)
      .def_ro_static("STRING", &kStringHash)
      .def_ro_static("LAST", &kLastHash);
  nb::class_<Partitioner>(m, "Partitioner")
      .def(nb::init<uint32_t, Hash, Order>(), "count"_a, "hash"_a, "fields"_a = Order())
      .def(
          "partition",
          [](const Partitioner& self, Buffer key) {
            return self.partition(PaddedBuffer(key).view());
          },
          "key"_a);
}

}  // namespace

void bind_keys(nb::module_& m) {
  bind_orders(m);
  bind_partitioners(m);
}

}  // namespace streamsort
