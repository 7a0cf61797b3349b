#include "lib/io/remote/xml.hpp"

#include <expat.h>

#include <climits>
#include <memory>
#include <vector>

namespace tokmill {
namespace {

struct XmlElements {
  static constexpr size_t kLongestPath = 1024;

  XML_Parser parser;
  std::string path;
  std::string text;
  std::vector<std::pair<std::string, std::string>> ended;

  static void start(void* data, const char* name, const char** /*attributes*/) {
    auto& self = *static_cast<XmlElements*>(data);
    self.path.append(self.path.empty() ? "" : "/").append(name);
    self.text.clear();
    if (self.path.size() > kLongestPath) XML_StopParser(self.parser, XML_FALSE);
  }
  static void end(void* data, const char* /*name*/) {
    auto& self = *static_cast<XmlElements*>(data);
    self.ended.emplace_back(self.path, self.text);
    self.text.clear();
    const size_t slash = self.path.rfind('/');
    self.path.resize(slash == std::string::npos ? 0 : slash);
  }
  static void add_text(void* data, const char* text, int size) {
    static_cast<XmlElements*>(data)->text.append(text, size_t(size));
  }
};

}  // namespace

bool for_each_xml_element(
    std::string_view document,
    const std::function<void(const std::string& path, const std::string& text)>& visit) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  XmlElements elements{parser.get()};
  XML_SetUserData(parser.get(), &elements);
  XML_SetElementHandler(parser.get(), XmlElements::start, XmlElements::end);
  XML_SetCharacterDataHandler(parser.get(), XmlElements::add_text);
  // S3 keeps a slow answer alive with blanks, which XML does not allow in front.
  document.remove_prefix(std::min(document.find('<'), document.size()));
  const int size = int(std::min<size_t>(document.size(), INT_MAX));
  const bool is_sound = XML_Parse(parser.get(), document.data(), size, XML_TRUE) == XML_STATUS_OK;
  for (const auto& [path, text] : elements.ended) visit(path, text);
  return is_sound;
}

std::string find_xml_text(std::string_view document, std::string_view path) {
  std::string found;
  for_each_xml_element(document, [&](const std::string& own_path, const std::string& text) {
    if (own_path == path) found = text;
  });
  return found;
}

}  // namespace tokmill
