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

void declare_token(TokenizerSpec& spec, spec::AddedToken token) {
  if (token.content.empty() || utf8::find_invalid(token.content) != std::string::npos)
    throw Error("{} cannot be a special token", quote(token.content));
  if (token.id >= kIdLimit) throw Error("ids must be below {}", kIdLimit);
  const std::string_view holder = spec.vocabulary.token(token.id);
  if (!holder.empty() && holder != token.content) {
    throw Error(
        "{} cannot have the id {}, which belongs to the token {}; the model's ids end at {}",
        quote(token.content), token.id, quote(holder), spec.vocabulary.id_end() - 1);
  }
  if (const TokenId own = spec.vocabulary.find(token.content); own != kNoToken && own != token.id)
    throw Error("{} has the id {}, not {}", quote(token.content), own, token.id);
  std::erase_if(spec.added_tokens, [&](const spec::AddedToken& other) {
    return other.id == token.id || other.content == token.content;
  });
  spec.added_tokens.push_back(std::move(token));
}

void refuse_foreign_tokenizer(std::string_view head) {
  if (head.starts_with("version https://git-lfs"))
    throw Error("this is a Git LFS pointer, not the file itself; run: git lfs pull");
  if (head.starts_with("GGUF") && head.find('\0') < 8) {
    throw Error(
        "this is a GGUF file, whose tokenizer is not supported; name the model that it was "
        "converted from");
  }
  // An id, a token as Python spells it, and its length.
  if (head.starts_with("1 '\\x00' 1") || head.starts_with("1 b'\\x00' 1"))
    throw Error("this is a vocabulary of RWKV's World tokenizer, which is not supported");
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
