// The built-in combiners.
#include "bindings/bindings.h"
#include "combine/totals.h"

namespace streamsort {

void bind_combine(nb::module_& m) {
  nb::enum_<Recombine>(m, "Recombine")
      .value("AS_IS", Recombine::as_is)
      .value("PARTIAL_FORM", Recombine::partial_form)
      .value("NEVER", Recombine::never);
  nb::class_<Absorber>(m, "Absorber");
  bind_list(m, "Operation", "OPERATIONS", kOperations)
      .def("absorber", &absorber_of)
      .def_ro("summary", &Operation::summary)
      .def_ro("why_not", &Operation::why_not)
      .def_ro("needs_numbers", &Operation::needs_numbers)
      .def_ro("recombine", &Operation::recombine, nb::rv_policy::copy);
}

}  // namespace streamsort
