#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/corpus/options.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/dataset_tokenizer.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

struct DecontaminateOptions {
  TransformOptions common;
  InputOptions against;
  uint64_t ngram = 13;
  Decoding decoding;
};

/// Writes the documents that share no run of so many words with those texts, and lists the others.
Manifest decontaminate(const DecontaminateOptions& options, const RunOptions& run);

}  // namespace tokmill
