// Joins: their sides, the two ways of bringing those together, and the reader of joined rows.
#include "bindings/bindings.h"
#include "join/hash_join.h"
#include "join/joined_reader.h"
#include "join/merge_join.h"

namespace streamsort {
namespace {

void bind_pairing(nb::module_& m) {
  nb::class_<JoinSide>(m, "JoinSide")
      .def(nb::init<bool, bool, bool, std::vector<bool>>(), "is_right"_a, "needs_keys"_a,
           "carries_row"_a, "doubts_markers"_a)
      .def_ro("carries_row", &JoinSide::carries_row);
  nb::enum_<Pairing::Kind>(m, "JoinKind")
      .value("INNER", Pairing::Kind::inner)
      .value("LEFT", Pairing::Kind::left)
      .value("RIGHT", Pairing::Kind::right)
      .value("FULL", Pairing::Kind::full)
      .value("SEMI", Pairing::Kind::semi)
      .value("ANTI", Pairing::Kind::anti)
      .value("DIFF", Pairing::Kind::diff);
  nb::enum_<Pairing::SortKey>(m, "SortKey")
      .value("NONE", Pairing::SortKey::none)
      .value("KEY", Pairing::SortKey::key)
      .value("ARRIVAL", Pairing::SortKey::arrival);
  nb::class_<Pairing>(m, "Pairing")
      .def(nb::init<Pairing::Kind, Pairing::SortKey, DecimalMark, std::vector<Pairing::Compared>,
                    bool>(),
           "kind"_a, "sort_key"_a, "decimal_mark"_a, "compared"_a, "has_types"_a)
      .def_ro("kind", &Pairing::kind, nb::rv_policy::copy)
      .def_rw("sort_key", &Pairing::sort_key, nb::rv_policy::copy)
      .def_rw("is_left_whole", &Pairing::is_left_whole)
      .def_prop_ro("only_filters", &Pairing::only_filters)
      .def_prop_ro("pairs_all", &Pairing::pairs_all)
      .def_prop_ro("keeps_right", &Pairing::keeps_right);
}

template <class Join>
nb::class_<Join> bind_join(nb::module_& m, const char* name) {
  return nb::class_<Join>(m, name)
      .def("next", &Join::next, "size"_a, kWithoutGil)
      .def_prop_ro("unmatched", [](const Join& self) {
        return std::pair(self.unmatched.left, self.unmatched.right);
      });
}

void bind_ways(nb::module_& m) {
  nb::class_<OpenKey>(m, "OpenKey")
      .def(nb::init<>())
      .def(
          "__init__",
          [](OpenKey* self, const Block& rows) {
            new (self) OpenKey();
            rows.for_each([&](const Frame& frame) { self->rows.add(frame, 1); });
          },
          "rows"_a)
      .def_static("after", &OpenKey::after, "open"_a, "block"_a, "pairing"_a)
      .def("take_from", &OpenKey::take_from, "block"_a, "is_right"_a, kWithoutGil)
      .def_prop_ro("has_left", &OpenKey::has_left)
      .def_ro("rows", &OpenKey::rows);
  bind_join<MergeJoin>(m, "MergeJoin")
      .def(nb::init<const Pairing&, std::shared_ptr<const OpenKey>, SharedBlock>(), "pairing"_a,
           "open"_a, "block"_a.none(), nb::keep_alive<1, 2>());

  nb::class_<RightTable>(m, "RightTable")
      .def(nb::init<const Pairing&, size_t>(), "pairing"_a, "capacity"_a, nb::keep_alive<1, 2>())
      .def("add", &RightTable::add, "block"_a, kWithoutGil)
      .def("index", &RightTable::index, kWithoutGil)
      .def_prop_ro("memory", &RightTable::memory)
      .def_prop_ro("has_repeats", &RightTable::has_repeats)
      .def_prop_ro("frame_bytes", &RightTable::frame_bytes)
      .def("frames_from", &RightTable::frames_from, "offset"_a, "size"_a, kWithoutGil)
      .def("unmatched_from", &RightTable::unmatched_from, "offset"_a, "size"_a, kWithoutGil)
      .def("count_unmatched", &RightTable::count_unmatched, kWithoutGil);
  bind_join<Probe>(m, "Probe")
      .def(nb::init<const RightTable&, SharedBlock>(), "table"_a, "block"_a,
           nb::keep_alive<1, 2>());
}

void bind_joined_rows(nb::module_& m) {
  m.def(
      "joined_reader",
      [](size_t left_width, std::optional<size_t> right_width, size_t spare_cells, bool carries_row,
         std::vector<std::pair<size_t, size_t>> stand_ins) {
        return joined_reader(
            {left_width, right_width, spare_cells, carries_row, std::move(stand_ins)});
      },
      "left_width"_a, "right_width"_a.none(), "spare_cells"_a, "carries_row"_a, "stand_ins"_a);
  m.def(
      "arrivals_in",
      [](View rows, size_t left_width, bool has_right) {
        return arrivals_in(Frame(rows.data()), left_width, has_right);
      },
      "rows"_a, "left_width"_a, "has_right"_a);

  nb::enum_<JoinFault::Kind>(m, "JoinFault")
      .value("SPELLINGS", JoinFault::Kind::spellings)
      .value("MARKER", JoinFault::Kind::marker)
      .value("REPEAT", JoinFault::Kind::repeat);
  m.def(
      "fault_in",
      [](View rows) {
        const JoinFault fault = JoinFault::in(Frame(rows.data()));
        std::vector<std::tuple<bool, uint64_t, View>> witnesses;
        for (const auto& [is_right, arrival, spelling] : fault.rows) {
          witnesses.emplace_back(is_right, arrival, spelling);
        }
        return std::tuple(fault.kind, fault.key, witnesses);
      },
      "rows"_a);
}

}  // namespace

void bind_joins(nb::module_& m) {
  bind_pairing(m);
  bind_ways(m);
  bind_joined_rows(m);
}

}  // namespace streamsort
