#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tokmill {

/// Calls `visit` at the end of each element, with the names down to it, such as "Error/Code", and
/// its own last text. Returns whether the document is well-formed.
bool for_each_xml_element(
    std::string_view document,
    const std::function<void(const std::string& path, const std::string& text)>& visit);

/// The text of the last element with that path. Empty if there is none.
std::string find_xml_text(std::string_view document, std::string_view path);

}  // namespace tokmill
