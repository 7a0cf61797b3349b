#include "formats/tokenizer/readers.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {

void add_special_tokens(TokenizerSpec& spec, std::span<const std::string> tokens) {
  TokenId next_id = spec.vocabulary.id_end();
  for (const spec::AddedToken& token : spec.added_tokens) next_id = std::max(next_id, token.id + 1);
  for (const std::string& content : tokens) {
    if (content.empty() || utf8::find_invalid(content) != content.npos) {
      throw UsageError("{} cannot be a special token", quote(content));
    }
    const auto same = [&](const spec::AddedToken& token) { return token.content == content; };
    if (std::any_of(spec.added_tokens.begin(), spec.added_tokens.end(), same)) continue;
    const TokenId id = spec.vocabulary.find(content);
    spec.added_tokens.push_back(
        {.content = content, .id = id != kNoToken ? id : next_id++, .special = true});
  }
}

TokenizerSpec bytes_tokenizer() {
  TokenizerSpec out;
  for (unsigned byte = 0; byte < 256; ++byte)
    out.vocabulary.add(alphabet_char(uint8_t(byte)), byte);
  out.eos_token = "<|endoftext|>";
  out.vocabulary.add(out.eos_token, 256);
  out.model = spec::Bytes{};
  out.decoders = {spec::ByteAlphabet{}};
  return out;
}

std::string configured_token(const Json& config, std::string_view key) {
  const Json& token = config[key];
  return (token.is_object() ? token["content"] : token).string_or("");
}

}  // namespace tokmill
