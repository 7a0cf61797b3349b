#include "formats/dataset/input_table.hpp"
#include "lib/io/remote/bucket.hpp"
#include "lib/io/remote/hub_dataset.hpp"
#include "lib/io/remote/url.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {

/// The first byte chooses a URL, a listing, AWS's settings, its credentials, or a table of inputs.
void addresses(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string_view rest = bytes.substr(1);
  if (bytes[0] == 'u') {
    require(decode_url_part(encode_url_path(rest)) == rest, "escapes are undone");
    const std::string shown = without_secrets(rest);
    require(!is_web_url(rest) || shown.find('?') == shown.npos, "no query is shown");
    decode_url_part(origin_of(rest));
    find_next_page(rest);
    const std::string root =
        rest.starts_with('s') ? Bucket::root_of(rest) : HubAddress::parse(rest).root;
    require((std::string(rest) + '/').starts_with(root), "a URL starts with its root");
  } else if (bytes[0] == 'x') {
    Bucket::Page::parse(rest);
  } else if (bytes[0] == 'i') {
    read_ini_section(rest, "default");
  } else if (bytes[0] == 'c') {
    AwsCredentials::parse(rest);
  } else {
    const InputTable table = InputTable::from_json(Json::parse(rest));
    InputTable().append_shard(table);
  }
}

}  // namespace tokmill::fuzz
