tokmill_library(base
  SOURCES base/bytes.cpp base/error.cpp base/json.cpp base/python_json.cpp base/utf8.cpp
  USES fmt::fmt simdjson::simdjson)

tokmill_library(dataset_formats
  SOURCES dataset/checkpoint.cpp dataset/dictionary.cpp dataset/flat.cpp dataset/index.cpp
          dataset/manifest.cpp
  USES tokmill_base)

tokmill_library(tokenizer_formats
  SOURCES tokenizer/components.cpp tokenizer/merges.cpp tokenizer/readers.cpp
          tokenizer/sentencepiece.cpp tokenizer/spelling.cpp tokenizer/tiktoken.cpp
          tokenizer/tokenizer_json.cpp tokenizer/trained_bpe.cpp tokenizer/vocabulary.cpp
          tokenizer/word_lists.cpp
  USES tokmill_dataset_formats)
