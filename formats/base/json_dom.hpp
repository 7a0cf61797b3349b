#pragma once

#include <simdjson.h>

#include "formats/base/json.hpp"

namespace tokmill {

/// For readers that walk a large document with simdjson and take its small parts as Json.
Json to_json(simdjson::dom::element element);

}  // namespace tokmill
