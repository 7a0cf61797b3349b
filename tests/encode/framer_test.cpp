#include "lib/encode/framer.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

constexpr TokenId kBos = 100;
constexpr TokenId kSep = 101;
constexpr TokenId kEos = 102;
/// A text with this id cannot be encoded.
constexpr TokenId kBad = 99;

using Values = std::vector<uint32_t>;
using Document = std::vector<Values>;  // Its texts, or its sequences.
using Documents = std::vector<Document>;

/// A part and its ids, each of which stands for one character.
struct IdPart {
  TextPart part;
  Values ids;
};

/// Puts batches together again, as DatasetWriter does.
struct Collected {
  void add(const PackedBatch& batch, size_t value_size) {
    if (batch.discards_open_document) open = {{}};
    size_t at = 0;
    const auto read_to = [&](size_t end) {
      for (; at < end; at += value_size) {
        const char* value = &batch.bytes[at];
        open.back().push_back(value_size == 2 ? load<uint16_t>(value) : load<uint32_t>(value));
      }
    };
    size_t sequence = 0;
    const auto end_sequences = [&](size_t until) {
      for (; sequence < until; ++sequence) {
        read_to(batch.sequence_ends[sequence]);
        open.emplace_back();
      }
    };
    for (const uint32_t until : batch.document_ends) {
      end_sequences(until);
      documents.emplace_back(open.begin(), open.end() - 1);
      open = {{}};
    }
    end_sequences(batch.sequence_ends.size());
    read_to(batch.bytes.size());
  }

  Documents documents;
  Document open{{}};  // Its last sequence has not ended.
};

struct Framed {
  Documents ids;
  Documents offsets;
};

/// A batch for each list of parts. As a worker does, it gives one that stands alone a new Framer.
Framed frame_batches(const Framing& framing, const std::vector<std::vector<IdPart>>& batches) {
  Framer framer(framing, 0);
  Collected ids;
  Collected offsets;
  for (const std::vector<IdPart>& parts : batches) {
    DocumentBatch batch;
    TokenBatch tokens;
    for (const auto& [part, own_ids] : parts) {
      batch.parts.push_back(part);
      if (std::count(own_ids.begin(), own_ids.end(), kBad) > 0)
        batch.break_part(batch.parts.size() - 1, "bad");
      tokens.ids.append(own_ids);
      tokens.ends.push_back(tokens.ids.size());
      for (uint32_t i = 0; i < own_ids.size(); ++i)
        tokens.offsets.push_back({{i, i + 1}, {i, i + 1}});
      tokens.characters.push_back(own_ids.size());
    }
    FramedBatch out;
    if (Framer::stands_alone(framing, batch) && !framer.dropping()) {
      Framer(framing, 0).frame(batch, tokens, out);
    } else {
      framer.frame(batch, tokens, out);
    }
    ids.add(out.ids, size_of(framing.type));
    offsets.add(out.offsets, sizeof(int32_t));
  }
  return {ids.documents, offsets.documents};
}

/// With `random`, texts are cut and batches end anywhere. Without, all is one batch.
Framed frame(const Framing& framing, const Documents& documents, test::Random* random = nullptr) {
  std::vector<std::vector<IdPart>> batches(1);
  for (const Document& document : documents) {
    for (const Values& text : document) {
      size_t at = 0;
      bool is_cut = false;
      do {
        TextPart part{.continues = is_cut, .starts_document = !is_cut && &text == document.data()};
        is_cut = random != nullptr && random->one_in(3);
        const size_t end = is_cut ? at + random->below(text.size() - at + 1) : text.size();
        part.ends_sequence = !is_cut;
        part.ends_document = !is_cut && &text == &document.back();
        batches.back().push_back({part, Values(text.data() + at, text.data() + end)});
        at = end;
        if (is_cut || (random != nullptr && random->one_in(3))) batches.emplace_back();
      } while (is_cut);
    }
  }
  if (batches.back().empty()) batches.pop_back();
  return frame_batches(framing, batches);
}

Framing random_framing(test::Random& random) {
  Framing framing{.prefix = Values(random.below(2), kBos),
                  .suffix = Values(random.below(3), kSep),
                  .eos = random.one_in(2) ? kEos : kNoToken,
                  .type = random.one_in(2) ? IdType::kUint16 : IdType::kInt32};
  framing.drops_empty = random.one_in(4);
  if (framing.drops_empty) return framing;
  framing.offsets = random.one_in(2);
  if (random.one_in(2)) {
    const size_t room = 1 + random.below(5);
    framing.max_length = framing.prefix.size() + room + framing.suffix.size();
    framing.stride = random.below(room);
  }
  return framing;
}

Documents random_documents(test::Random& random) {
  Documents documents(1 + random.below(6));
  for (Document& document : documents) {
    document.resize(1 + random.below(3));
    for (Values& text : document) {
      text.resize(random.one_in(4) ? 0 : random.below(20));
      for (uint32_t& id : text) id = random.one_in(80) ? kBad : uint32_t(random.below(50));
    }
  }
  return documents;
}

}  // namespace

TEST_CASE("each text gets the template, and each document the end token", "[encode]") {
  const Framing framing{.prefix = {kBos}, .suffix = {kSep}, .eos = kEos};
  const Documents expected{{{kBos, 1, 2, kSep}, {kBos, kSep, kEos}}, {{kBos, 3, kSep, kEos}}};
  CHECK(frame(framing, {{{1, 2}, {}}, {{3}}}).ids == expected);
}

TEST_CASE("Megatron's framing has no sequence for a text without ids", "[encode]") {
  Framing framing{.eos = kEos, .drops_empty = true};
  const Documents texts{{{}, {1}, {2}, {}}, {Values{}}};
  CHECK(frame(framing, texts).ids == Documents{{{1}, {2, kEos}}, {}});
  framing.prefix = {kBos};
  CHECK(frame(framing, texts).ids ==
        Documents{{{kBos}, {kBos, 1}, {kBos, 2}, {kBos, kEos}}, {{kBos, kEos}}});
}

TEST_CASE("windows share the stride, and leave room for the end token", "[encode]") {
  Framing framing{.prefix = {kBos}, .max_length = 4, .stride = 1};
  const Documents texts{{{1, 2, 3, 4, 5}}};
  CHECK(frame(framing, texts).ids == Documents{{{kBos, 1, 2, 3}, {kBos, 3, 4, 5}}});
  framing.eos = kEos;
  CHECK(frame(framing, texts).ids ==
        Documents{{{kBos, 1, 2, 3}, {kBos, 3, 4, 5}, {kBos, 5, kEos}}});
}

TEST_CASE("offsets count from the start of the text, and marks have none", "[encode]") {
  const Framing framing{.prefix = {kBos}, .max_length = 3, .offsets = true};
  CHECK(frame(framing, {{{1, 2, 3}}}).offsets == Documents{{{0, 0, 0, 1, 1, 2}, {0, 0, 2, 3}}});
}

TEST_CASE("a broken text takes its whole document with it", "[encode]") {
  const Documents texts{{{1}}, {{2}, {kBad}, {3}}, {{4}}};
  CHECK(frame({}, texts).ids == Documents{{{1}}, {{4}}});
}

TEST_CASE("where texts and batches are cut changes nothing", "[encode]") {
  test::Random random(15);
  for (int round = 0; round < 3000; ++round) {
    INFO("round " << round);
    const Framing framing = random_framing(random);
    const Documents documents = random_documents(random);
    const Framed whole = frame(framing, documents);
    const Framed in_parts = frame(framing, documents, &random);
    REQUIRE(in_parts.ids == whole.ids);
    REQUIRE(in_parts.offsets == whole.offsets);
  }
}
